#!/bin/sh
# Node 24 with npm, from conda-forge's packages.
# ENV PATH=/opt/node/bin:$PATH

channel=https://conda.anaconda.org/conda-forge/linux-64

if [ "$(uname -m)" != x86_64 ]; then
  echo "This recipe has packages for x86-64 only. Put a node.sh of your own in its place." >&2
  exit 1
fi
mkdir -p /opt/node
scratch=$(mktemp -d)
cd "$scratch" || exit

# Node finds these libraries beside itself, so no other program sees them.
while read -r sha256 package; do
  echo "Fetching $package"
  curl --fail --silent --show-error --location --retry 3 --remote-name "$channel/$package.conda"
  echo "$sha256  $package.conda" | sha256sum --check --quiet
  unzip -q "$package.conda" "pkg-$package.tar.zst"
  case $package in
    nodejs-*) tar -C /opt/node --no-same-owner -xf "pkg-$package.tar.zst" ;;
    *) tar -C /opt/node --no-same-owner -xf "pkg-$package.tar.zst" --wildcards 'lib/*.so*' ;;
  esac
done <<'END'
9c37cc233238adf366ea75b0e845662a5be07ceadf62e458183516369340274b c-ares-1.34.8-hebe6cf0_2
9f07834f0c546ab14d885ce0366285f61f44e326c0edd1fc63b8294e113ae432 icu-78.3-py310h44b86e0_2
8eccfbfdb8ecba32eabfb6ee92f70e818e5f3a35a01c507f7b6bd56e00e4c617 libbrotlicommon-1.2.1-h39a168f_0
4b4bda6f70ad511bdff95fdd958dca74b6e0534ae335ddcb1d8c6569774d2429 libbrotlidec-1.2.1-ha411449_0
61974cf9bb07115ed6725dacf83d0d985443d78dd123cc4f2758856fda5376ec libbrotlienc-1.2.1-h018ffa1_0
e4418f68d01a6307c4431b585c71b584f40189877364e542ee87deb777f5e85b libev-4.33-h280c20c_3
e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea libgcc-16.2.0-ha9f2e26_7
11a2f54a6f391e25738bce0023e6ef499600147bbcf21c1fa69d2e251b03cc6a libnghttp2-1.68.1-h74cf4be_1
07b3c98282022f05781122d073f84e944bfb4299946e8457ece3ce6c384ff78e libsqlite-3.54.1-h13e7031_0
fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745 libstdcxx-16.2.0-h934c35e_7
67761d0206f84140047a367eaf9befe03a7e157a29ee25aee0047b40801cc6b6 libuv-1.52.1-h280c20c_1
eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736 libzlib-1.3.2-h25fd6f3_3
a29ceb68173908a975fe5661b187b916be549bf89aa1b503d833333201a73b7e nodejs-24.16.0-h3d65ac4_0
9c1533f1cf784f0e250919c0c9762d0b0e6bc727a79290ffb7cea1ceca1d038c openssl-3.6.5-h781a0a9_0
47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60 zstd-1.5.7-hb78ec9c_7
END

cd / && rm -r "$scratch"
# For sudo, which has a PATH of its own.
ln -sf /opt/node/bin/node /opt/node/bin/npm /opt/node/bin/npx /usr/local/bin
node --version
npm --version
