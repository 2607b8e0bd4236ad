#!/usr/bin/env bats

load ../lib/common
load ../lib/edits
load ../lib/property

@test "30 random changes on nvcc" {
  wander nvcc 30
}

@test "30 random changes on clang" {
  wander clang 30
}

@test "25 random edits around the leading includes" {
  wander_edits 25
}
