#!/usr/bin/env bats

load ../lib/common
load ../lib/folders
load ../lib/property

@test "30 random changes on nvcc" {
  wander nvcc 30
}

# bats test_tags=slow
@test "30 random changes on clang" {
  wander clang 30
}

# bats test_tags=slow
@test "25 random edits around the leading includes" {
  wander_edits 25
}

# bats test_tags=slow
@test "20 random moves of folders and changes of times" {
  NVCC_APPEND_FLAGS=$LEAN_FLAGS wander_folders 20
}
