#!/usr/bin/env bats

load common
load property

@test "30 random changes on nvcc" {
  wander nvcc 30
}

@test "30 random changes on clang" {
  wander clang 30
}
