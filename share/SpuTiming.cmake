# spu_timing_add(<name> {SOURCE <file> | TARGET <target>} [ALL] [FLAGS <option>...]
#                [COMPILE_OPTIONS <option>...] [BUDGETS <function=cycles>...]
#                [LOOP_BUDGETS <loop=cycles>...] [BASELINE <file>]
#                [RUN [<option>...]] [RUN_BUDGET <cycles>])
#
# Adds the target <name>, which writes <name>.timing and <name>.html and fails if a budget is exceeded;
# <name>-summary; and, with a baseline, <name>-compare. A C or C++ source is compiled to <name>.s first, by
# SPU_CC or else by the project's C compiler, with -O2 and then COMPILE_OPTIONS, in which a later -O wins.
# Make the baseline with `spu-timing --expand`, so that it does not read today's included files.
#
# With RUN or RUN_BUDGET, <name> also runs the code, writes <name>.run.html, and fails if the run ends badly or takes
# more cycles than its budget; <name>-run shows the profile. The options describe the workload, as in
# RUN --run=saxpy --arg=1024; files that they name are relative to the source folder.
#
# With -DSPU_OPTIMIZE=ON, every C or C++ file of the targets that are added after the include is optimized on its way
# to the assembler, with SPU_OPTIMIZE_FLAGS.
include_guard(GLOBAL)
cmake_policy(VERSION 3.20)

find_program(SPU_TIMING spu-timing HINTS "${CMAKE_CURRENT_LIST_DIR}/../../bin" "${CMAKE_CURRENT_LIST_DIR}/../build"
             NO_CMAKE_FIND_ROOT_PATH REQUIRED)

option(SPU_OPTIMIZE "Run spu-timing --optimize between the compiler and the assembler" OFF)
set(SPU_OPTIMIZE_FLAGS "--abi" CACHE STRING "The options for that, as a shell would take them")
if(SPU_OPTIMIZE)
  string(REPLACE "'" "'\\''" _spu_program "${SPU_TIMING}")
  string(REPLACE ";" " " _spu_flags "${SPU_OPTIMIZE_FLAGS}")
  foreach(_spu_language C CXX)
    list(PREPEND CMAKE_${_spu_language}_COMPILER_LAUNCHER
         sh "${CMAKE_CURRENT_LIST_DIR}/optimize-cc.sh" "'${_spu_program}' ${_spu_flags}")
  endforeach()
endif()

function(_spu_timing_compile source assembly options)
  if(NOT SPU_CC)
    set(SPU_CC "${CMAKE_C_COMPILER}")
  endif()
  if(NOT SPU_CC)
    message(FATAL_ERROR "spu_timing_add: set SPU_CC to compile ${source}")
  endif()
  add_custom_command(OUTPUT "${assembly}" DEPENDS "${source}" DEPFILE "${assembly}.d" VERBATIM
    COMMAND ${SPU_CC} -S -g -O2 ${options} -MMD "-MF${assembly}.d" -o "${assembly}" "${source}")
endfunction()

function(spu_timing_add name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "ALL" "SOURCE;TARGET;BASELINE;RUN_BUDGET" "FLAGS;COMPILE_OPTIONS;BUDGETS;LOOP_BUDGETS;RUN")
  if(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "spu_timing_add: unknown arguments: ${ARG_UNPARSED_ARGUMENTS}")
  endif()
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  if(DEFINED ARG_TARGET AND NOT DEFINED ARG_SOURCE)
    set(input "$<TARGET_FILE:${ARG_TARGET}>")
  elseif(DEFINED ARG_SOURCE AND NOT DEFINED ARG_TARGET)
    get_filename_component(input "${ARG_SOURCE}" ABSOLUTE)
  else()
    message(FATAL_ERROR "spu_timing_add: give either SOURCE or TARGET")
  endif()
  if(input MATCHES "\\.(c|cc|cpp|cxx)$")
    # In a build inside the source folder, <name>.s might be the user's own. A folder in CMakeFiles, where
    # CMake keeps each target's state, shows that an earlier build made it.
    set(assembly "${stem}.s")
    set(state "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir")
    if(CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND EXISTS "${assembly}" AND NOT EXISTS "${state}")
      message(FATAL_ERROR "spu_timing_add: ${assembly} would be overwritten; choose another name than ${name}")
    endif()
    file(MAKE_DIRECTORY "${state}")
    _spu_timing_compile("${input}" "${assembly}" "${ARG_COMPILE_OPTIONS}")
    set(input "${assembly}")
  endif()

  set(run "${SPU_TIMING}" ${ARG_FLAGS} "--source-dir=${CMAKE_CURRENT_SOURCE_DIR}")
  # They run at every build, since assembly may include files that CMake does not know of.
  set(reports COMMAND ${run} -o "${stem}.timing" "${input}"
    COMMAND ${run} --format=html -o "${stem}.html" "${input}")

  list(TRANSFORM ARG_BUDGETS PREPEND "--budget=")
  list(TRANSFORM ARG_LOOP_BUDGETS PREPEND "--loop-budget=")
  set(rest "")
  if(ARG_ALL)
    list(APPEND rest ALL)
  endif()
  list(APPEND rest ${reports})
  if(ARG_BUDGETS OR ARG_LOOP_BUDGETS)
    list(APPEND rest COMMAND ${run} ${ARG_BUDGETS} ${ARG_LOOP_BUDGETS} -o /dev/null "${input}")
  endif()
  set(products "${stem}.timing" "${stem}.html")
  if(DEFINED ARG_RUN OR DEFINED ARG_RUN_BUDGET OR "RUN" IN_LIST ARG_KEYWORDS_MISSING_VALUES)
    set(workload "${CMAKE_COMMAND}" -E chdir "${CMAKE_CURRENT_SOURCE_DIR}" ${run} --run ${ARG_RUN})
    if(DEFINED ARG_RUN_BUDGET)
      list(APPEND workload "--run-budget=${ARG_RUN_BUDGET}")
    endif()
    list(APPEND rest COMMAND ${workload} --format=html -o "${stem}.run.html" "${input}")
    list(APPEND products "${stem}.run.html")
    add_custom_target(${name}-run COMMAND ${workload} "${input}" DEPENDS "${input}" VERBATIM)
  endif()
  add_custom_target(${name} ${rest} DEPENDS "${input}" ${ARG_TARGET}
    BYPRODUCTS ${products} VERBATIM)

  add_custom_target(${name}-summary COMMAND ${run} --format=summary "${input}" DEPENDS "${input}" VERBATIM)
  if(DEFINED ARG_BASELINE)
    get_filename_component(baseline "${ARG_BASELINE}" ABSOLUTE)
    add_custom_target(${name}-compare COMMAND ${run} --compare "${baseline}" "${input}" DEPENDS "${input}" VERBATIM)
  endif()
endfunction()
