#!/usr/bin/env bash
# Installs Landfall in an empty folder and uses it there. Give it something for npm to install, such as
# git+file:///path/to/landfall; by default it packs this checkout. Where micromamba is at hand, the same
# copy is then used on the current Node.
set -euo pipefail
checkout="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
server=

finish() {
  local status=$?
  if [[ $server ]]; then kill "$server" 2>/dev/null && wait "$server" || true; fi
  if ((status)); then cat "$scratch/output" >&2 || true; fi
  rm -rf "$scratch"
}
trap finish EXIT

package="${1:-$scratch/$(cd "$checkout" && npm pack --silent --pack-destination "$scratch" | tail -n 1)}"
mkdir "$scratch/app"
cd "$scratch/app"
npm install --prefix . --no-audit --no-fund --prefer-offline --loglevel=error "$package"

test -s node_modules/landfall/CHANGELOG.md

if command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$scratch/node" --override-channels --channel conda-forge nodejs
fi

# Everything from here on stays on loopback.
unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY

token="$(openssl rand -hex 32)"
cat >.env <<END
PORT=0
LANDFALL_DATA_DIR=data
LANDFALL_API_TOKEN=$token
LANDFALL_ADMIN_EMAIL=admin@example.test
LANDFALL_ADMIN_PASSWORD=$(openssl rand -hex 16)
SUME_WEBHOOK_SECRET=$(openssl rand -hex 16)
END
landfall=node_modules/.bin/landfall

expect() { grep -q -- "$1" <<<"$2" || { echo "Expected $1 in: ${2:0:500}" >&2 && exit 1; }; }

use_installed_copy() {
  local version url page
  version="$(node --version)"
  : >"$scratch/output"
  "$landfall" start >>"$scratch/output" 2>&1 &
  server=$!
  until url="$(grep -oP '"url":"\K[^"]+' "$scratch/output")"; do
    kill -0 "$server"
    ((SECONDS < 600))
    sleep 0.2
  done

  expect '"accepted"' "$("$landfall" send "$url/api/webhooks/sume" --job-id "job_$1")"
  expect '"completed"' "$(curl -fsS -H "Authorization: Bearer $token" "$url/api/v1/jobs/sume/job_$1")"
  page="$(curl -fsSL "$url/")"
  expect 'display:flex' "$(grep -oP '/_next/static/[^"\\]+\.css' <<<"$page" | sort -u | xargs -I{} curl -fsS "$url{}")"
  curl -fsS -o /dev/null "$url$(grep -oP -m1 '/_next/static/[^"\\]+\.js' <<<"$page" | sed -n 1p)"
  "$landfall" backup "$scratch/$1.backup"

  kill "$server"
  wait "$server"
  server=
  grep 'Warning:' "$scratch/output" || true
  echo "The installed copy works on Node $version."
}

use_installed_copy installed
if [[ -d $scratch/node ]]; then
  # Node alone goes on the path, and not the other programs that came with it.
  mkdir "$scratch/bin"
  ln -s "$scratch/node/bin/node" "$scratch/bin/node"
  PATH="$scratch/bin:$PATH" use_installed_copy current
else
  echo "Not tried on the current Node: micromamba is not installed."
fi
