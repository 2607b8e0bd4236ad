#!/usr/bin/env bats

load ../lib/common
load ../lib/property

@test "500 random changes on nvcc" {
  PROPERTY_SEED=${PROPERTY_SEED:-2} wander nvcc 500
}

@test "500 random changes on clang" {
  PROPERTY_SEED=${PROPERTY_SEED:-3} wander clang 500
}
