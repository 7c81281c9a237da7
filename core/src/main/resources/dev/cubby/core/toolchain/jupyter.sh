#!/bin/sh
# Jupyter kernels for Python, with pandas and matplotlib, and for JavaScript and TypeScript (Deno).

deno=2.9.6

apt-get update
apt-get install --yes --no-install-recommends python3-ipykernel python3-jupyter-client \
  python3-matplotlib python3-pandas python3-openpyxl python3-requests python3-scipy \
  python3-seaborn python3-sklearn python3-bs4 python3-yaml python3-tabulate

case $(uname -m) in
  aarch64) platform=linux-arm64-glibc ;;
  *) platform=linux-x64-glibc ;;
esac
scratch=$(mktemp -d)
npm install --prefix "$scratch" --cache "$scratch/cache" --ignore-scripts --no-audit --no-fund \
  "@deno/$platform@$deno"
install -m 755 "$scratch/node_modules/@deno/$platform/deno" /usr/local/bin/deno
rm -r "$scratch"

mkdir -p /usr/local/share/jupyter/kernels/deno
cat >/usr/local/share/jupyter/kernels/deno/kernel.json <<'END'
{
  "argv": ["/usr/local/bin/deno", "jupyter", "--kernel", "--conn", "{connection_file}"],
  "display_name": "Deno",
  "language": "typescript",
  "env": { "NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1" }
}
END
deno --version
