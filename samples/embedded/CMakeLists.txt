cmake_minimum_required(VERSION 3.25)
project(shop LANGUAGES CXX)

find_package(skald REQUIRED)
add_executable(shop main.cpp)
skald_add_sagas(shop ../order/order.saga)
