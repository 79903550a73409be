#!/bin/sh
# Installs a list of conda-forge's packages into a folder of their own.
# Usage: install.sh FOLDER LIST [--or-pip]
# --or-pip says that the same names mean the same packages to pip.
set -eu
folder=$1 list=$2 fallback=${3-}
rm -rf "$folder"

for conda in micromamba mamba conda; do
	if command -v "$conda" >/dev/null; then
		echo "Installing $list with $conda"
		exec "$conda" create --yes --quiet --prefix "$folder" \
			--override-channels --channel conda-forge --file "$list"
	fi
done

if [ "$fallback" = --or-pip ] && python3 -m venv "$folder" 2>/dev/null; then
	echo "Installing $list with pip"
	exec "$folder/bin/python" -m pip install --quiet --requirement "$list"
fi

{
	echo "Nothing here can install the packages in $list."
	echo "Install micromamba, mamba or conda, and run make again."
	if [ "$fallback" = --or-pip ]; then
		echo "Python 3.10 or later will also do, with its venv module (on Debian: apt install python3-venv)."
	fi
} >&2
exit 1
