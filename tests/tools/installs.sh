#!/usr/bin/env bash
# installs.sh [clone] [tarball] [package]: installs the last commit in each of these ways, by default
# all, and uses it as `nobody`, with a read-only home and working directory. It builds each time, so
# it is no part of make check. It needs root, and removes what it installs.
# $CONFIGURE_OPTIONS go to bootstrap, and $DEB_BUILD_OPTIONS are nocheck unless set.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
((EUID == 0)) || { echo 'installs.sh: this needs root' >&2; exit 3; }
ways=" ${*:-clone tarball package} "
eval "options=(${CONFIGURE_OPTIONS:-})"

root=$(mktemp -d)
package_installed=false
trap '! $package_installed || dpkg --purge clrig; rm -rf "$root"' EXIT
chmod 755 "$root"
umask 022

quietly() {
	"$@" >"$root/log" 2>&1 || { tail -n 40 "$root/log"; echo "FAILED: $*"; exit 1; }
}

# use PREFIX: the sources are out of reach by now.
use() {
	local home=$root/home tmp=$root/tmp
	rm -rf "$tmp"
	mkdir -m 1777 "$tmp"
	(cd "$home" && quietly setpriv --reuid=nobody --regid=nogroup --clear-groups \
		env -i PATH="$1/bin:/usr/bin:/bin" HOME="$home" TMPDIR="$tmp" \
		sh installed.sh "$1/bin" "$1/share/clrig" "$home/data")
	quietly man -M "$1/share/man" -w clrig
	quietly test -s "$1/share/bash-completion/completions/clrig"
}

# from_tree FOLDER: installs from there, moves the prefix, and uninstalls.
from_tree() {
	# shellcheck disable=SC2154 # set by eval
	quietly "$1/bootstrap" build --prefix="$root/prefix" "${options[@]}"
	quietly "$1/bootstrap" run
	quietly make -C "$1/build" install
	chmod 700 "$1"
	use "$root/prefix"
	mv "$root/prefix" "$root/moved"
	quietly "$root/moved/bin/clrig" replay "$root/moved/share/clrig/vectors" --quiet
	mv "$root/moved" "$root/prefix"
	quietly make -C "$1/build" uninstall
	quietly test -z "$(find "$root/prefix" ! -type d)"
}

# The tarball must hold all that git does, but for what serves only the repository.
make_tarball() {
	[[ -f clone/build/Makefile ]] || quietly sh -c 'cd clone && mkdir -p m4 build && autoreconf -i && cd build && ../configure'
	quietly make -C clone/build dist
	tar -xf clone/build/clrig-*.tar.gz
	git -C clone ls-files | grep -Ev '^\.(ci/|gitignore)' | while read -r file; do
		cmp "clone/$file" clrig-*/"$file" || echo "$file"
	done >missing
	[[ ! -s missing ]] || { echo 'FAILED: the tarball lacks files that git has'; exit 1; }
}

from_package() {
	! dpkg --status clrig >/dev/null 2>&1 || { echo 'FAILED: clrig is installed already'; exit 1; }
	quietly apt-get install --yes --no-install-recommends dpkg-dev
	git clone --quiet "file://$source_dir" package
	(cd package && quietly apt-get build-dep --yes --no-install-recommends . &&
		DEB_BUILD_OPTIONS=${DEB_BUILD_OPTIONS-nocheck} quietly dpkg-buildpackage --build=binary --no-sign)
	rm -rf package
	package_installed=true
	# Small images are set up to leave documentation out.
	quietly apt-get install --yes --no-install-recommends -o 'Dpkg::Options::=--path-include=*' ./clrig_*.deb
	use /usr
	quietly clone/tests/tools/manual/run-pages.sh clone/docs/projects.md
}

cd "$root"
git clone --quiet "file://$source_dir" clone
mkdir home
cp -r clone/tests/{tools/installed.sh,data,corpus} home
chmod -R a-w home

if [[ $ways == *' clone '* ]]; then
	from_tree clone
	echo 'ok: from a clone'
fi
if [[ $ways == *' tarball '* ]]; then
	make_tarball
	from_tree clrig-*/
	echo 'ok: from the tarball'
fi
if [[ $ways == *' package '* ]]; then
	from_package
	echo 'ok: from the package'
fi
