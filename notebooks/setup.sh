#!/bin/sh
# Installs the packages listed in a requirements file into a folder of their own.
# Usage: setup.sh FOLDER REQUIREMENTS
set -eu
folder=$1 requirements=$2
rm -rf "$folder"

for conda in micromamba mamba conda; do
	if command -v "$conda" >/dev/null; then
		echo "Installing $requirements from conda-forge with $conda"
		exec "$conda" create --yes --quiet --prefix "$folder" \
			--override-channels --channel conda-forge --file "$requirements"
	fi
done

if python3 -m venv "$folder" 2>/dev/null; then
	echo "Installing $requirements with pip"
	exec "$folder/bin/python" -m pip install --quiet --requirement "$requirements"
fi

echo "The notebooks need JupyterLab, and nothing here can install it." >&2
echo "Install micromamba, mamba or conda, or Python 3.10 or later with its venv module" >&2
echo "(on Debian and Ubuntu: apt install python3-venv). Then run make again." >&2
exit 1
