cmake_minimum_required(VERSION 3.13)
project(user C CXX)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)

find_package(Pleiad 0.2 REQUIRED)
add_executable(user_c user.c)
target_link_libraries(user_c Pleiad::pleiad)

add_executable(user_cxx user.cc)
target_link_libraries(user_cxx Pleiad::pleiad)
install(TARGETS user_c user_cxx)

if(TARGET Pleiad::fortran)
  enable_language(Fortran)
  add_executable(user_fortran user.f90)
  target_link_libraries(user_fortran Pleiad::fortran)
  install(TARGETS user_fortran)
endif()
