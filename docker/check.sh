#!/usr/bin/env bash
# Builds the image with buildah and tries it, with no container engine: each container is a chroot with its own
# process, mount and network namespaces, and its client is in a second network namespace. Needs root.
#
#   docker/check.sh [BASE-IMAGE]
set -euo pipefail
cd "$(dirname "$0")/.."
export BUILDAH_ISOLATION=chroot STORAGE_DRIVER=vfs

image=mayflydb-check inside=mayflydb-$$-inside outside=mayflydb-$$-outside
scratch=$(mktemp -d) container='' runner='' variables=()

clean_up() {
  [[ -z $runner ]] || kill -KILL "$runner" 2>/dev/null || true
  ip netns delete "$inside" || true
  ip netns delete "$outside" || true
  [[ -z $container ]] || buildah rm "$container" >/dev/null
  rm -rf "$scratch"
}
trap clean_up EXIT

buildah build --format docker ${1:+--build-arg "BASE=$1"} --tag "$image" .
container=$(buildah from "$image")
root=$(buildah mount "$container")
setting() { buildah inspect --type image --format "{{range .Docker.Config.$1}}{{println .}}{{end}}" "$image" | grep .; }
mapfile -t environment < <(setting Env)
mapfile -t entrypoint < <(setting Entrypoint)
mapfile -t default_command < <(setting Cmd)
mapfile -t healthcheck < <(setting Healthcheck.Test | tail -n +2)

ip netns add "$inside"
ip netns add "$outside"
ip link add eth0 netns "$inside" type veth peer name eth0 netns "$outside"
ip -n "$inside" address add 192.0.2.1/24 dev eth0
ip -n "$outside" address add 192.0.2.2/24 dev eth0
for space in "$inside" "$outside"; do
  ip -n "$space" link set lo up
  ip -n "$space" link set eth0 up
done

# Becomes a process whose child is process 1 of a container, with the volume at /data.
enter() {
  # shellcheck disable=SC2016
  exec ip netns exec "$inside" unshare --pid --kill-child --mount sh -ec '
    root=$1 volume=$2 shm=$3 user=$4 && shift 4
    mount --bind "$volume" "$root/data" && mount -t proc proc "$root/proc" && mount --rbind /dev "$root/dev"
    mount --bind "$shm" "$root/dev/shm"
    exec chroot --userspec="$user" "$root" env -i -C /data "$@"
  ' - "$root" "$scratch/data" "$scratch/shm" "${user:-0:0}" "${environment[@]}" "${variables[@]}" "$@"
}
is_healthy() { (enter "${healthcheck[@]}") >/dev/null && echo yes || echo no; }
remote() { ip netns exec "$outside" chroot "$root" redis-cli -h 192.0.2.1 "$@" 2>&1; }
server_pid() { pgrep --parent "$runner"; }
server_uid() { awk '/^Uid/ { print $2 }' "/proc/$(server_pid)/status"; }

start() {
  (($#)) || set -- "${default_command[@]}"
  start_with "${entrypoint[@]}" "$@"
}

# With another entry point.
start_with() {
  enter "$@" >"$scratch/log" 2>&1 &
  runner=$!
  for _ in {1..300}; do [[ -e $scratch/shm/mayflydb-address ]] && return || sleep 0.1; done
  cat "$scratch/log" && exit 1
}

stop() {
  local status=0
  kill -TERM "$(server_pid)"
  timeout 5 tail --pid "$runner" -s 0.05 -f /dev/null
  wait "$runner" || status=$?
  runner=''
  rm "$scratch/log" "$scratch/shm/mayflydb-address"
  expect 'exits with 0 on SIGTERM' 0 "$status"
}

expect() {
  # shellcheck disable=SC2053
  [[ $3 == $2 ]] || { echo "FAILED: $1: got '$3'" && exit 1; }
  echo "ok: $1"
}

mkdir "$scratch/data" && mkdir --mode 1777 "$scratch/shm"
expect 'is unhealthy with no server' no "$(is_healthy)"

start
expect 'is process 1' 1 "$(awk '/^NSpid/ { print $NF }' "/proc/$(server_pid)/status")"
expect 'runs as uid 999' 999 "$(server_uid)"
expect 'is healthy' yes "$(is_healthy)"
expect 'serves another host' OK "$(remote set greeting hello)"
stop

start '--requirepass secret' '--save 1 1 '
expect 'is healthy with a password' yes "$(is_healthy)"
expect 'asks for the password' 'NOAUTH*' "$(remote ping)"
expect 'hides the password from ps' 'mayflydb \*:6379' "$(tr -d '\0' <"/proc/$(server_pid)/cmdline")"
expect 'kept its data' hello "$(remote --no-auth-warning -a secret get greeting)"
stop

variables=('REDIS_ARGS=--port 6380 --requirepass secret')
start
expect 'is healthy on the port in REDIS_ARGS' yes "$(is_healthy)"
expect 'asks for the password in REDIS_ARGS' 'NOAUTH*' "$(remote -p 6380 ping)"
stop

install --directory --owner 1001 --mode 700 "$root/bitnami/redis/data"
variables=(REDIS_PASSWORD=secret)
start
expect 'asks for REDIS_PASSWORD' 'NOAUTH*' "$(remote ping)"
expect "keeps a log in Bitnami's volume" '*appendonlydir*' "$(ls "$root/bitnami/redis/data")"
stop
rm -r "$root/bitnami"
variables=()

echo 'protected-mode yes' >"$scratch/data/redis.conf"
start redis.conf
expect 'turns other hosts away in protected mode' 'DENIED*' "$(remote ping)"
expect 'serves itself in protected mode' yes "$(is_healthy)"
stop

chown -R 1234 "$scratch/data"
user=1234:1234 start redis-server --appendonly yes
expect 'runs as the given user' 1234 "$(server_uid)"
expect 'writes as that user' OK "$(remote set greeting again)"
stop

# The command lines and wait conditions of Testcontainers' modules. Testcontainers itself needs a Docker engine.
fresh() { rm -rf "$scratch/data" && mkdir "$scratch/data"; }
within() { (enter "$@") 2>&1; }
logs() { grep -c "$@" "$scratch/log" || true; }
listens() {
  within /bin/sh -c "cat /proc/net/tcp* | awk '{print \$2}' | grep -i :18eb" >/dev/null &&
    ip netns exec "$outside" bash -c '</dev/tcp/192.0.2.1/6379' && echo yes || echo no
}

fresh && start cluster --shards 3 --cluster-announce-ip 192.0.2.1
for _ in {1..100}; do [[ $(is_healthy) == yes ]] && break || sleep 0.1; done
expect 'runs a cluster for another host' '*OK' "$(remote -c set a 1)"
stop

fresh && start redis-server '--requirepass secret' '--save 1 1 ' '--appendonly yes'
expect 'Node, redis: logs that it is ready' 1 "$(logs 'Ready to accept connections')"
expect 'Node, redis: imports data' '*OK' "$(echo 'SET a 1' | within bash -c 'redis-cli -a secret')"
stop

fresh && start valkey-server '--requirepass "secret"' '--user "app" on >secret ~* +@all' '--save 1 1 ' '--appendonly yes'
expect 'Node, valkey: logs that it is ready' 1 "$(logs 'Ready to accept connections')"
expect 'Node, valkey: imports data' '*OK' "$(echo 'SET a 1' | within bash -c 'valkey-cli -a secret')"
expect 'Node, valkey: has the user' app "$(remote --no-auth-warning --user app -a secret acl whoami)"
stop

variables=('REDIS_ARGS=--requirepass secret --save 1 1  --appendonly yes')
fresh && start_with /entrypoint.sh
expect 'Node, redis-stack: asks for the password' 'NOAUTH*' "$(remote ping)"
stop
variables=()

mkdir "$root/tls"
openssl req -x509 -nodes -days 1 -newkey rsa:2048 -subj /CN=localhost \
  -out "$root/tls/server.crt" -keyout "$root/tls/server.key" 2>/dev/null
cp "$root/tls/server.crt" "$root/tls/ca.crt" && chmod 644 "$root"/tls/*
echo 'maxmemory 64mb' | tee "$root/usr/local/redis.conf" >"$root/usr/local/valkey.conf"
tls=(--tls-port 6379 --port 0 --tls-cert-file /tls/server.crt --tls-key-file /tls/server.key
  --tls-ca-cert-file /tls/ca.crt --tls-auth-clients yes)
secure=(--tls --cacert /tls/ca.crt --cert /tls/server.crt --key /tls/server.key)
for module in redis valkey; do
  # Go's Valkey module replaces the entry point.
  [[ $module == redis ]] && starter=(start) || starter=(start_with valkey-server)
  fresh && "${starter[@]}"
  expect "Go, $module: listens, and logs that it is ready" 'yes 1' "$(listens) $(logs -F '* Ready to accept connections')"
  stop
  fresh && "${starter[@]}" "/usr/local/$module.conf" "${tls[@]}" --loglevel verbose --save 10 1
  expect "Go, $module: does so with every option" 'yes 1' "$(listens) $(logs -F '* Ready to accept connections')"
  expect "Go, $module: serves TLS, with the file's settings" '*67108864' "$(remote "${secure[@]}" config get maxmemory)"
  stop
done

fresh && echo 'notify-keyspace-events KEA' >"$scratch/data/redis.conf" && start redis-server /data/redis.conf
expect 'Java: logs that it is ready' 1 "$(logs -x '.*Ready to accept connections.*')"
expect 'Java: sends keyspace notifications' '*AKE' "$(remote config get notify-keyspace-events)"
stop

fresh && start redis-server --requirepass secret
expect 'Python, redis: answers PING' PONG "$(remote --no-auth-warning -a secret ping)"
stop

fresh && start valkey-server --requirepass secret
expect 'Python, valkey: answers valkey-cli' '*PONG' "$(within valkey-cli -a secret ping)"
stop

expect 'runs other commands' 'redis-cli *' "$(enter "${entrypoint[@]}" redis-cli --version)"
