find_package(GTest REQUIRED)

add_executable(halocline_tests
  core/block_placement_test.cpp
  core/bounds_test.cpp
  core/expression_test.cpp
  core/geometry_test.cpp
  core/host_test.cpp
  core/linear_table_test.cpp
  core/overlap_test.cpp
  core/schedule_test.cpp
  core/text_test.cpp
  io/background_writer_test.cpp
  io/case_reader_test.cpp
  io/csv_test.cpp
  io/progress_meter_test.cpp
  io/table_test.cpp
  io/tile_cache_test.cpp
  kernels/advance_test.cpp
  kernels/column_cut_test.cpp
  kernels/device_headers_test.cpp
  kernels/formula_test.cpp
  kernels/generated_kernels_test.cpp
  kernels/math_test.cpp
  kernels/reductions_test.cpp
  kernels/thin_boxes_test.cpp
  kernels/volumes_test.cpp
  kernels/wall_closure_test.cpp
  mpi/halo_exchange_test.cpp
  mpi/halo_fallback_test.cpp
  mpi/placement_test.cpp
  physics/feature_search_test.cpp
  physics/inside_cache_test.cpp
  physics/wall_integral_test.cpp
  shapes/closing_test.cpp
  shapes/crossings_test.cpp
  shapes/shells_test.cpp
  shapes/stl_test.cpp
  solver/elliptic_bits_test.cpp
  solver/equation_bits_test.cpp
  solver/fields_test.cpp
  solver/flow_bits_test.cpp
  solver/halo_advice_test.cpp
  solver/pacer_test.cpp
  solver/physics_bits_test.cpp
  solver/route_bits_test.cpp
  solver/same_bits_test.cpp
  support/case_runs.cpp
  support/main.cpp
  support/reference.cpp
  verification/checks_test.cpp
  verification/verdict_test.cpp)
target_link_libraries(halocline_tests PRIVATE halocline_shapes halocline_study halocline_verification GTest::gmock GTest::gtest
  ${CMAKE_DL_LIBS})

list(JOIN HALOCLINE_ARITHMETIC_FLAGS " " arithmetic_flags)
target_compile_definitions(halocline_tests PRIVATE HALOCLINE_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  HALOCLINE_COMPILER="${CMAKE_CXX_COMPILER}" HALOCLINE_ARITHMETIC_FLAGS="${arithmetic_flags}")

if(TARGET CUDA::nvrtc)
  target_link_libraries(halocline_tests PRIVATE CUDA::nvrtc)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
  target_compile_definitions(halocline_tests PRIVATE
    HALOCLINE_HAS_NVRTC HALOCLINE_CUDA_HEADERS="${cuda_headers}")
endif()

add_executable(wave_model solver/wave_model.cpp)
target_link_libraries(wave_model PRIVATE halocline_run CLI11::CLI11)

add_subdirectory(fuzz)

# Lets Open MPI 4 and 5 start more ranks than there are cores, as any user.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
# Groups run side by side, where threads that spin would starve each other.
set(thread_environment OMP_WAIT_POLICY=passive)

# A group that skips anything is reported as skipped, unless something in it failed.
function(add_test_group name ranks filter)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/support/report-skips"
    "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:halocline_tests> --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${mpi_environment};${thread_environment}" PROCESSORS ${ranks} SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

add_test_group(serial 1 "-*Parallel*:Gpu/*:DeviceHeaders.*:GeneratedKernels.*")
add_test_group(device_headers 1 "DeviceHeaders.*:GeneratedKernels.*")
add_test_group(cpu_ranks_8 8 "Cpu/Parallel*Bits.*ThreeDimensions*:Cpu/ParallelRouteBits.*:Cpu/ParallelEllipticBits.*:Cpu/ParallelFlowBits.*")
foreach(ranks 1 2 3 4 6 7)
  add_test_group(cpu_ranks_${ranks} ${ranks} "*Parallel*-Gpu/*")
endforeach()
add_test_group(cpu_ranks_5 5 "Cpu/ParallelEllipticBits.*:Cpu/ParallelFlowBits.*")
add_test_group(gpu_kernels 1 "Gpu/*-*Parallel*")
foreach(ranks 1 2 4)
  add_test_group(gpu_ranks_${ranks} ${ranks} "Gpu/Parallel*-*DirectExchange*")
endforeach()
add_test_group(gpu_ranks_8 8 "Gpu/ParallelRouteBits.*:Gpu/ParallelEllipticBits.*:Gpu/ParallelFlowBits.*-*DirectExchange*")
foreach(ranks 2 4 8)
  add_test_group(gpu_aware_mpi_${ranks} ${ranks} "Gpu/*DirectExchange*")
endforeach()

# The program as users meet it, with its files opened by real readers.
function(has_test_modules result python)
  execute_process(COMMAND "${python}" -c "import pytest, h5py, xarray, dask, netCDF4, h5netcdf, matplotlib, scipy, tifffile"
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

set(test_python python3)
string(REPLACE ":" ";" search_path "$ENV{PATH}")
foreach(folder IN LISTS search_path)
  set(suits TRUE)
  has_test_modules(suits "${folder}/python3")
  if(suits)
    set(test_python "${folder}/python3")
    break()
  endif()
endforeach()

function(add_python_group name)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/support/report-skips" "${test_python}" -m pytest -q ${ARGN}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "HALOCLINE=$<TARGET_FILE:halocline>;${thread_environment}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

foreach(topic accuracy averages background_writes bodies commands equations equations_flow
    equations_carried equations_heat equations_linear equations_runs equations_steady equations_steps
    extras flow flow_accuracy flow_bodies flow_extremes flow_forces flow_heat
    flow_runs flow_scalar flow_walls generated grids halo_reports heat_transfer implicit
    input input_axes input_npy input_storage input_tiff input_values installation launch materials
    outputs pinned probes pulses read_volume release_0_2 resume resume_history resume_read_errors resume_snapshots slices
    snapshot_options steady stl
    storage_faults tables thin_grids three_dimensions total_flux until_steady verify voids walls warnings)
  add_python_group(${topic} app/test_${topic}.py -m "not gpu" -k "not paraview")
endforeach()
add_python_group(wave_model solver -m "not gpu" -k "not paraview")
add_python_group(layers scripts/test_layers.py)
add_python_group(manual scripts/test_manual.py)
add_python_group(paraview app solver -k paraview)
add_python_group(gpu_program . -m gpu)
add_python_group(scaling study -m "not gpu")
add_python_group(plot plot)
foreach(topic slurm gpu_requests study_jobs)
  add_python_group(${topic} jobscripts/test_${topic}.py)
endforeach()
# Two clusters on one machine would compete for ports, and give different jobs the same number.
set_tests_properties(slurm gpu_requests study_jobs PROPERTIES RESOURCE_LOCK slurm)
set_tests_properties(slurm gpu_requests study_jobs resume PROPERTIES COST 100)
