#!/bin/sh
# Runs statefsck with the bundled dynamic loader and libraries instead of the system's.
set -eu
lib=$(readlink -f "$0")
lib=${lib%/*/*}/lib/statefsck
# The CA bundle path on Red Hat systems.
if [ -f /etc/pki/tls/certs/ca-bundle.crt ]; then
  export CURL_CA_BUNDLE="${CURL_CA_BUNDLE:-/etc/pki/tls/certs/ca-bundle.crt}"
fi
GCONV_PATH=$lib/gconv LOCPATH=$lib/locale exec "$lib/loader" --library-path "$lib" "$lib/statefsck" "$@"
