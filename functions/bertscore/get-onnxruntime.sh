#!/bin/sh
# Puts ONNX Runtime's shared library and its licence where Tula looks for them,
# or in FOLDER. The library comes from Microsoft's npm package, of which no
# script is run.
#
# Usage: get-onnxruntime.sh [FOLDER [PLATFORM]]
# PLATFORM is linux/amd64, linux/arm64 or darwin/arm64; by default this machine's.
set -eu

version=1.31.1
sha256=d7a3de2b1bba92614abc74af909cc0ba4f4dd5347735418794edeb58cfef2d22

fail() {
	echo "get-onnxruntime: $1" >&2
	exit 1
}

folder=${1:-${XDG_CACHE_HOME:-$HOME/.cache}/tula/onnxruntime}
platform=${2:-$(uname -s | tr '[:upper:]' '[:lower:]')/$(uname -m)}
case $platform in
linux/amd64 | linux/x86_64) member=linux/x64/libonnxruntime.so.1 name=libonnxruntime.so ;;
linux/arm64 | linux/aarch64) member=linux/arm64/libonnxruntime.so.1 name=libonnxruntime.so ;;
darwin/arm64) member=darwin/arm64/libonnxruntime.1.dylib name=libonnxruntime.dylib ;;
*) fail "the package has no library for $platform; set TULA_ONNXRUNTIME to a copy of your own" ;;
esac

if [ -f "$folder/$name" ] && [ "$(cat "$folder/VERSION" 2>/dev/null)" = "$version $member" ]; then
	echo "$folder/$name"
	exit
fi
command -v npm >/dev/null || fail "npm is needed; install Node.js, or set TULA_ONNXRUNTIME to a copy of your own"

mkdir -p "$folder"
work=$(mktemp -d "$folder/.part-XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
(cd "$work" && npm pack --loglevel=error --ignore-scripts --no-update-notifier "onnxruntime-node@$version" >/dev/null)

package=$work/onnxruntime-node-$version.tgz
if command -v sha256sum >/dev/null; then
	found=$(sha256sum <"$package")
else
	found=$(shasum -a 256 <"$package")
fi
[ "${found%% *}" = "$sha256" ] || fail "onnxruntime-node $version does not match its checksum; check npm's registry setting"
tar -xzf "$package" -C "$work" "package/bin/napi-v6/$member"

# The package declares the MIT licence but does not carry its text, which is
# Tula's own apart from the copyright line.
sed 's/^Copyright .*/Copyright (c) Microsoft Corporation/' "$(dirname "$0")/../../LICENSE" >"$folder/LICENSE"
mv "$work/package/bin/napi-v6/$member" "$folder/$name"
echo "$version $member" >"$folder/VERSION"
echo "$folder/$name"
