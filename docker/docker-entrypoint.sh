#!/bin/sh
# Chooses the data folder and the user. The server reads the other variables itself (src/cli/image), so that no
# password in them passes through a command line.
set -e
root=${MAYFLY_IMAGE_ROOT%/}
# For the health check. Any user can write there, even in a read-only container.
export MAYFLY_ADDRESS_FILE="$root/dev/shm/mayflydb-address"

# Links to this script stand in for other images' entry points, which take only the server's arguments.
case "${0##*/}" in
  valkey-server | entrypoint.sh) set -- mayflydb "$@" ;;
esac

case "$1" in
  -* | *.conf | cluster) set -- mayflydb "$@" ;;
  # How the images that this one stands in for start their servers.
  valkey-server | redis-stack-server | /entrypoint.sh | /run.sh | /opt/bitnami/scripts/*/run.sh)
    shift
    set -- mayflydb "$@"
    ;;
  mayflydb | redis-server) ;;
  *) exec "$@" ;;
esac

folder=${REDIS_DATA_DIR:-$VALKEY_DATA_DIR}
folder_file=${REDIS_DATA_DIR_FILE:-$VALKEY_DATA_DIR_FILE}
if [ -n "$folder_file" ]; then folder=$(cat "$folder_file"); fi
if [ -z "$folder" ] && [ -d "$root/bitnami" ]; then
  if [ -d "$root/bitnami/valkey" ]; then folder=$root/bitnami/valkey/data; else folder=$root/bitnami/redis/data; fi
  mkdir -p "$folder"
fi
# A folder that is not there is on no volume, and would take the data with it when the container is removed.
if [ -n "$folder" ] && ! cd "$folder" 2>/dev/null; then
  echo "mayflydb: cannot enter the data folder $folder: mount a volume there" >&2
  exit 1
fi

# Started as root, the server gets its data folder and then runs as redis. With --user, it runs as that user.
if [ "$(id -u)" = 0 ]; then
  if [ "$PWD" = /data ] || { [ -n "$folder" ] && [ "$PWD" != / ]; }; then
    find . -xdev ! -user redis -exec chown --no-dereference redis {} + ||
      echo "mayflydb: some files in $PWD could not be given to the user redis" >&2
  fi
  set -- setpriv --reuid redis --regid redis --clear-groups --no-new-privs -- "$@"
fi
if [ "$(umask)" = 0022 ]; then umask 0077; fi

exec "$@"
