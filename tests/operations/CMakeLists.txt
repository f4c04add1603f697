foreach(topic IN ITEMS backup dead_letters erase fuzz strain)
  skald_script_test(operations_${topic} ${topic}_test.py)
endforeach()
