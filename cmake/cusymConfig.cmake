# cusym_add_targets([NAME prefix] [PATHS path...] [ARGS argument...])
#
# Adds the targets PREFIX-check and PREFIX-fix, which run cusym over the project or
# over PATHS. The prefix is "cusym" unless NAME gives another.

get_filename_component(cusym_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/../../../bin/cusym" ABSOLUTE)
set(cusym_EXECUTABLE "${cusym_EXECUTABLE}" CACHE INTERNAL "The cusym command")

# Targets take this setting when they are made, so the function covers those that
# came before it.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON CACHE BOOL "Write compile_commands.json" FORCE)

function(_cusym_export_commands folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  endforeach()
  get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(below IN LISTS folders)
    _cusym_export_commands("${below}")
  endforeach()
endfunction()

function(cusym_add_targets)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" NAME "PATHS;ARGS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cusym_add_targets: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME cusym)
  endif()
  _cusym_export_commands("${CMAKE_SOURCE_DIR}")
  set(command "${cusym_EXECUTABLE}" -p "${CMAKE_BINARY_DIR}" ${arg_PATHS})
  add_custom_target(${arg_NAME}-check COMMAND ${command} ${arg_ARGS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
  add_custom_target(${arg_NAME}-fix COMMAND ${command} --fix ${arg_ARGS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
endfunction()
