add_test(NAME vscode_package COMMAND ${skald_SOURCE_DIR}/tools/dev vsix ${CMAKE_CURRENT_BINARY_DIR}/skald.vsix)
set_property(TEST vscode_package PROPERTY FIXTURES_SETUP vsix)

add_test(NAME vscode
  COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/extension.test.mjs $<TARGET_FILE:skald> ${CMAKE_CURRENT_BINARY_DIR}/skald.vsix)
set_property(TEST vscode PROPERTY FIXTURES_REQUIRED vsix)

add_test(NAME vscode_grammar COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/grammar.test.mjs $<TARGET_FILE:skald>)
