# The CMake package of Crosstab's release folder. docs/reference/firmware.md is the reference.
#
#   find_package(Crosstab REQUIRED)
#   crosstab_instrument(<target>
#     [PROBE <target or source>...]  Put probes in these, and not in the target's own sources.
#     [UNITY [<folder of unity.h>]]  Record Unity's tests.
#     [FAULT_HANDLER <name>]         With UNITY, define this handler: it fails the test and resets.
#     [CAPACITY <probes>]            With UNITY, the most probes.
#     [MOST_TESTS <tests>]           Size the counters. With 0 only the host ranks.
#     [NO_SCRIPT]                    Need no crosstab.ld in the linker script, and no build ID.
#     [KEPT <section>]               A section that start-up code does not clear.
#     [CODE <section> | CODE <start symbol> <end symbol>])  Where the code is, if not in .text.

if(CMAKE_VERSION VERSION_LESS 3.18)
  message(FATAL_ERROR "Crosstab needs CMake 3.18 or later.")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.18)

# The library for the compiler's architecture, unless CROSSTAB_TARGET names one.
function(_crosstab_library home target result)
  set(name "${CROSSTAB_TARGET}")
  if(NOT name)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -dumpmachine
      OUTPUT_VARIABLE machine OUTPUT_STRIP_TRAILING_WHITESPACE)
    get_target_property(options ${target} COMPILE_OPTIONS)
    set(clues " ${machine} ${CMAKE_C_COMPILER_TARGET} ${CMAKE_C_FLAGS} ${options} ")
    if(clues MATCHES "-mabi=ilp32f")
      set(name riscv32imafc-unknown-none-elf)
    elseif(clues MATCHES "[ =]riscv(32|64)")
      set(name riscv32imac-unknown-none-elf)
    elseif(clues MATCHES "[ =](arm|thumb)[a-z0-9.]*-")
      set(name thumbv6m-none-eabi)
    else()
      message(FATAL_ERROR "crosstab_instrument: the compiler builds for ${machine}, and there are "
        "libraries only for Cortex-M and RV32. Use a toolchain file, or set CROSSTAB_TARGET. "
        "Tests that run on the host need no library: use `crosstab run`.")
    endif()
  endif()
  if(NOT EXISTS "${home}/lib/${name}/libcrosstab.a")
    message(FATAL_ERROR "crosstab_instrument: ${home}/lib/${name}/libcrosstab.a is missing. "
      "`scripts/firmware-release FOLDER ${name}` makes it.")
  endif()
  set(${result} "${home}/lib/${name}/libcrosstab.a" PARENT_SCOPE)
endfunction()

# The flags that put probes in, and the flag that takes them out again.
function(_crosstab_flags on off)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(kind trace-pc)
    set(more -fno-optimize-sibling-calls)
  elseif(CMAKE_C_COMPILER_ID MATCHES "Clang")
    set(kind inline-bool-flag,pc-table,bb,no-prune)
    set(more "")
  else()
    message(FATAL_ERROR "crosstab_instrument: the C compiler must be GCC or clang, "
      "and it is \"${CMAKE_C_COMPILER_ID}\".")
  endif()
  # With -flto, GCC would put the probes in only if the linker had these flags too.
  set(${on} -g -fno-lto -fsanitize-coverage=${kind} ${more} PARENT_SCOPE)
  set(${off} -fno-sanitize-coverage=${kind} PARENT_SCOPE)
endfunction()

# Puts probes in a target, but not in Unity, CMock, start-up code or FreeRTOS's port among its sources.
function(_crosstab_probe_target target)
  _crosstab_flags(on off)
  get_target_property(real ${target} ALIASED_TARGET)
  if(real)
    set(target ${real})
  endif()
  foreach(flag IN LISTS on)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flag}>")
  endforeach()
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "(^|/)(unity(_fixture|_memory)?|cmock|startup[^/]*|portable/.*)\\.c$")
  foreach(source IN LISTS sources)
    get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${folder}")
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS ${off})
  endforeach()
endfunction()

# Puts probes in one source of a target. Other targets that compile it get none.
function(_crosstab_probe_source target source)
  _crosstab_flags(on off)
  get_filename_component(source "${source}" ABSOLUTE)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  set(is_ours FALSE)
  foreach(other IN LISTS sources)
    get_filename_component(other "${other}" ABSOLUTE BASE_DIR "${folder}")
    if(other STREQUAL source)
      set(is_ours TRUE)
    endif()
  endforeach()
  if(NOT is_ours)
    message(FATAL_ERROR "crosstab_instrument: PROBE names ${source}, which is neither a target "
      "nor a source of ${target}.")
  endif()
  foreach(flag IN LISTS on)
    set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS
      "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:${flag}>")
  endforeach()
endfunction()

function(_crosstab_add_unity home target folder)
  _crosstab_flags(on off)
  set(adapter "${home}/unity/crosstab_unity.c")
  target_sources(${target} PRIVATE "${adapter}")
  # The project's dialect and warnings are for its own code.
  set_property(SOURCE "${adapter}" TARGET_DIRECTORY ${target}
    PROPERTY COMPILE_OPTIONS ${off} -std=gnu11 -w -fno-lto)
  if(folder)
    get_filename_component(folder "${folder}" ABSOLUTE)
    set_property(SOURCE "${adapter}" TARGET_DIRECTORY ${target} PROPERTY INCLUDE_DIRECTORIES "${folder}")
  endif()
  foreach(name UnityBegin UnityEnd UnityDefaultTestRun UnityTestRunner UnityConcludeTest setjmp)
    target_link_options(${target} PRIVATE "LINKER:--wrap=${name}")
  endforeach()
endfunction()

# Tells the linker where the code is: in a section, or between two symbols.
function(_crosstab_define_code target start)
  if(ARGC EQUAL 2)
    set(end "ADDR(${start})+SIZEOF(${start})")
    set(start "ADDR(${start})")
  elseif(ARGC EQUAL 3)
    set(end "${ARGV2}")
  else()
    message(FATAL_ERROR "crosstab_instrument: CODE takes a section, or two symbols.")
  endif()
  target_link_options(${target} PUBLIC
    "LINKER:--defsym=__crosstab_code_start=${start}" "LINKER:--defsym=__crosstab_code_end=${end}")
endfunction()

function(crosstab_instrument target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_SCRIPT"
    "UNITY;FAULT_HANDLER;CAPACITY;MOST_TESTS;KEPT" "PROBE;CODE")
  get_filename_component(home "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/.." ABSOLUTE)
  if(DEFINED arg_UNITY OR "UNITY" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(has_unity TRUE)
    list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES UNITY)
  else()
    set(has_unity FALSE)
  endif()
  if(NOT TARGET ${target})
    message(FATAL_ERROR "crosstab_instrument: there is no target ${target}. Add it first.")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "crosstab_instrument: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "crosstab_instrument: give a value after ${arg_KEYWORDS_MISSING_VALUES}")
  elseif(NOT has_unity AND (DEFINED arg_FAULT_HANDLER OR DEFINED arg_CAPACITY))
    message(FATAL_ERROR "crosstab_instrument: FAULT_HANDLER and CAPACITY need UNITY. "
      "Without it, CROSSTAB_DEFINE takes the capacity.")
  endif()

  _crosstab_library("${home}" ${target} library)
  # target_link_libraries would have to match the form in which the project calls it.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "${library}")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:${library}>")
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${home}/include>")

  if(NOT arg_PROBE)
    set(arg_PROBE ${target})
  endif()
  foreach(item IN LISTS arg_PROBE)
    if(TARGET ${item})
      _crosstab_probe_target(${item})
    else()
      _crosstab_probe_source(${target} "${item}")
    endif()
  endforeach()
  if(has_unity)
    _crosstab_add_unity("${home}" ${target} "${arg_UNITY}")
  endif()

  foreach(setting FAULT_HANDLER CAPACITY MOST_TESTS)
    if(DEFINED arg_${setting})
      target_compile_definitions(${target} PUBLIC CROSSTAB_${setting}=${arg_${setting}})
    endif()
  endforeach()
  if(arg_KEPT)
    target_compile_definitions(${target} PUBLIC CROSSTAB_KEPT_SECTION="${arg_KEPT}")
  endif()
  if(arg_NO_SCRIPT)
    target_compile_definitions(${target} PUBLIC CROSSTAB_NO_SCRIPT)
    if(NOT arg_CODE AND TARGET zephyr_interface)
      set(arg_CODE text)
    elseif(NOT arg_CODE)
      set(arg_CODE .text)
    endif()
  else()
    target_link_options(${target} PUBLIC "-L${home}" "LINKER:--build-id=sha1")
  endif()
  if(arg_CODE)
    _crosstab_define_code(${target} ${arg_CODE})
  endif()
endfunction()

cmake_policy(POP)
