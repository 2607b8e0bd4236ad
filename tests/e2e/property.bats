#!/usr/bin/env bats

load ../lib/common
load ../lib/property

@test "30 random changes on nvcc" {
  wander nvcc 30
}

@test "30 random changes on clang" {
  wander clang 30
}
