#!/usr/bin/env bats
load ../common
load ../recipes
load shards

# Two machines, each an sshd with an empty home and no esn. No user's ssh files are read.
start_machines() {
    need parallel sshd ssh ssh-keygen rsync jq
    ((EUID != 0)) || mkdir -p /run/sshd # root's sshd will not start without it
    ssh-keygen -q -t ed25519 -N '' -f host_key
    ssh-keygen -q -t ed25519 -N '' -f user_key
    echo "machine $(<host_key.pub)" >known_hosts
    local node=0
    for port in $(free_ports 2); do
        node=$((node + 1))
        mkdir "node$node"
        cat >"sshd$node.conf" <<END
ListenAddress 127.0.0.1:$port
HostKey $PWD/host_key
AuthorizedKeysFile $PWD/user_key.pub
AuthenticationMethods publickey
DisableForwarding yes
PermitUserRC no
PidFile none
StrictModes no
SetEnv HOME=$PWD/node$node
ForceCommand cd && ls >>../node$node.seen && exec bash -c "\$SSH_ORIGINAL_COMMAND"
END
        cat >>ssh.conf <<END
Host node$node
HostName 127.0.0.1
Port $port
HostKeyAlias machine
UserKnownHostsFile $PWD/known_hosts
IdentityFile $PWD/user_key
IdentityAgent none
BatchMode yes
END
        echo "1/node$node" >>hosts
        start "$(command -v sshd)" -D -e -f "$PWD/sshd$node.conf" 2>"sshd$node.log"
        eventually listens "$port"
    done
    export HOME=$PWD PARALLEL_SSH="ssh -F $PWD/ssh.conf"
}

@test "GNU parallel: shards fitted over ssh merge into the fit of one machine" {
    make_shards
    start_machines
    follow parallel
    for node in node1 node2; do
        grep -x esn-fit $node.seen
        grep 'shard.*sums' $node.seen
        [[ -z $(ls $node) ]]
    done
    chose_well tanks.readout
    esn-fit --ridge 1 -o ridge.readout shard*.sums
    agrees ridge.readout --ridge 1
}

@test "GNU parallel: a bad shard leaves no readout" {
    make_shards
    echo 1,broken >>shard0003.csv
    start_machines
    refuses 1 'shard0003.csv:3502' follow parallel
    [[ ! -e tanks.readout ]]
}
