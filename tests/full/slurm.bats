#!/usr/bin/env bats
# A one-node Slurm cluster. srun listens on every address, so all of it runs in a network namespace
# that has only loopback.

load ../lib/workers

is_idle() {
  [ "$("${INSIDE[@]}" sinfo --noheader --format=%t)" = idle ]
}

start_cluster() {
  need slurmctld slurmd srun munged ip
  [ "$(id -u)" = 0 ] || skip "a private Slurm cluster needs root"
  make_server_folder
  # Slurm resolves no name on a machine whose only address is 127.0.0.1.
  launch network unshare --net sh -c \
    "ip link set lo up && ip address add 127.0.0.2/8 dev lo && touch $SERVERS/up && exec sleep 900"
  eventually test -e "$SERVERS/up"
  INSIDE=(nsenter --net --target "$SERVER")
  mungekey --create --keyfile "$SERVERS/munge.key"
  launch munge munged --foreground --key-file "$SERVERS/munge.key" --socket "$SERVERS/munge" \
    --pid-file "$SERVERS/munge.pid" --seed-file "$SERVERS/munge.seed"
  eventually test -S "$SERVERS/munge"
  export SLURM_CONF=$SERVERS/slurm.conf CUDACC_DISTRIBUTE=slurm
  cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$SERVERS/munge
StateSaveLocation=$SERVERS/state
SlurmdSpoolDir=$SERVERS/spool
SlurmctldPidFile=$SERVERS/slurmctld.pid
SlurmdPidFile=$SERVERS/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc=$SERVERS/jobs
MailProg=/bin/true
MessageTimeout=3
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
GresTypes=gpu
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000 Gres=gpu:1
PartitionName=build Nodes=node Default=YES
EOF
  echo 'Name=gpu File=/dev/null' >"$SERVERS/gres.conf"
  launch slurmctld "${INSIDE[@]}" slurmctld -D
  CONTROLLER=$SERVER
  launch slurmd "${INSIDE[@]}" slurmd -D -N node
  eventually is_idle
  mkdir bin
  printf '#!/bin/sh\nexec %s %s "$@"\n' "${INSIDE[*]}" "$(command -v srun)" >bin/srun
  chmod +x bin/srun
  PATH=$PWD/bin:$PATH
}

has_completed() {
  [ "$(grep -c 'Name=cudacc JobState=COMPLETED' "$SERVERS/jobs")" = "$1" ]
}

@test "slurm: outputs and diagnostics are those of a local compile" {
  start_cluster
  write_busy_kernel k.cu
  same_as_local -c k.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
  [ "$(device_tools_started)" = 0 ]
  eventually has_completed 4
}

@test "slurm: steps share an allocation" {
  start_cluster
  write_kernel k.cu
  run -0 "${INSIDE[@]}" salloc --quiet --ntasks=2 "$CUDACC" -cubin k.cu -o sent.cubin
  [ -z "$output" ]
  [ "$(grep -c 'launch task' "$SERVERS/slurmd.log")" = 2 ]
  "$NVCC" -cubin k.cu
  cmp sent.cubin k.cubin
}

@test "slurm: a step takes none of the job's GPUs or memory" {
  start_cluster
  write_kernel k.cu
  # The job's own step holds them all until the compile is over.
  cat >job <<'END'
srun --ntasks=1 --exact sh -c 'touch holding; until [ -e over ]; do sleep 0.1; done' &
until [ -e holding ]; do sleep 0.1; done
SLURM_IMMEDIATE=3 "$CUDACC" -ptx k.cu
touch over
wait
END
  local request launches=0
  for request in --gres=gpu:1 --gpus=1 --gpus-per-node=1; do
    rm -rf holding over "$CUDACC_DIR"
    run -0 timeout 60 "${INSIDE[@]}" salloc --quiet --ntasks=2 --mem=2000 "$request" sh job
    [ -z "$output" ]
    launches=$((launches + 2))
    [ "$(grep -c 'launch task' "$SERVERS/slurmd.log")" = $launches ]
  done
}

is_running() {
  "${INSIDE[@]}" squeue --noheader --steps | grep -q cudacc
}

@test "slurm: a job killed in the middle of a step loses nothing" {
  start_cluster
  printf '#include <cub/cub.cuh>\n' >k.cu
  write_busy_kernel body.cu
  cat body.cu >>k.cu
  "$CUDACC" -cubin -w k.cu -o sent.cubin 2>messages 3>&- &
  build=$!
  eventually is_running
  "${INSIDE[@]}" scancel --signal=KILL --name=cudacc
  wait $build
  [ "$(grep -c '^cudacc: warning: slurm' messages)" = 1 ]
  "$NVCC" -cubin -w k.cu
  cmp sent.cubin k.cubin
}

@test "slurm: with a dead controller the steps run here, and it is asked once" {
  start_cluster
  kill_server "$CONTROLLER"
  runs_here_after "controller"
  write_kernel other.cu 3
  traced "$CUDACC" -cubin other.cu
  [ "$(started srun)" = 0 ]
}

@test "slurm: a worker gets no credentials" {
  start_cluster
  write_kernel k.cu
  printf '#!/bin/sh\nenv >>%s\n' "$PWD/seen" >prolog
  chmod +x prolog
  SLURM_TASK_PROLOG=$PWD/prolog AWS_SECRET_ACCESS_KEY=hunter2 "$CUDACC" -ptx k.cu
  grep -q ^CUDACC_WORKER_TOOLKITS= seen
  run -1 grep hunter2 seen
}
