# Lets the wheel's back end package the build under test, without compiling it again.
cmake_minimum_required(VERSION 3.20)
project(prebuilt NONE)
install(SCRIPT ${BUILT}/cmake_install.cmake ALL_COMPONENTS)
