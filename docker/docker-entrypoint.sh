#!/bin/sh
set -e

case "$1" in
  -* | *.conf) set -- mayflydb "$@" ;;
esac

# Started as root, the server gets its data folder and then runs as redis. With --user, it runs as that user.
case "$1" in
  mayflydb | redis-server)
    if [ "$(id -u)" = 0 ]; then
      if [ "$PWD" = /data ]; then
        find . -xdev ! -user redis -exec chown --no-dereference redis {} + ||
          echo 'mayflydb: some files in /data could not be given to the user redis' >&2
      fi
      set -- setpriv --reuid redis --regid redis --clear-groups --no-new-privs -- "$@"
    fi
    if [ "$(umask)" = 0022 ]; then umask 0077; fi
    ;;
esac

exec "$@"
