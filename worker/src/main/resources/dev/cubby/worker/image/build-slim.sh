#!/bin/bash
# Builds the slim image and writes it to standard output as a tar.
# shellcheck source=worker/src/main/resources/dev/cubby/worker/image/recipe.sh
source ./recipe.sh

readonly packages=(
  bash bzip2 ca-certificates curl file git iproute2 jq less nano netbase openssh-client patch procps
  psmisc ripgrep sudo tzdata unzip wget xz-utils zip zstd
  g++ gcc libc6-dev make pkgconf
  python-is-python3 python3 python3-dev python3-pip python3-venv
  nodejs npm
)

bootstrap() {
  # The folders under man/ stay, because installing Java fails without them.
  cat >dpkg.cfg <<'END'
force-unsafe-io
force-confdef
force-confold
path-exclude=/usr/share/doc/*
path-include=/usr/share/doc/*/copyright
path-exclude=/usr/share/info/*
path-exclude=/usr/share/locale/*
path-exclude=/usr/share/man/*
path-include=/usr/share/man/man[1-9]
path-exclude=/usr/lib/python3*/EXTERNALLY-MANAGED
END
  # The machine's own keyring may be Ubuntu's, or older than Debian 13.
  sed -e "s|$host|$PWD/host|" -e "s|^Signed-By:.*|Signed-By: $PWD/debian-archive-keys.asc|" \
    host/apt/debian.sources |
    mmdebstrap --mode=root --variant=minbase --format=directory --include="${packages[*]}" \
      --dpkgopt="$PWD/dpkg.cfg" --aptopt="$PWD/host/apt/apt.conf" --aptopt='Acquire::Retries "3"' \
      trixie "$root" - >&2
  mv "$root"/etc/dpkg/dpkg.cfg.d/{99mmdebstrap,cubby}
  rm -f "$root"/etc/apt/{apt.conf.d/99mmdebstrap,sources.list,sources.list.d/*}
}

set_up_accounts() {
  inside useradd --create-home --uid 1000 --shell /bin/bash user
  inside install -d -m 2775 -g user /workspace
  ln -s workspace "$root/work"
  inside git config --system safe.directory '*'
  inside git config --system user.name 'Cubby sandbox'
  inside git config --system user.email sandbox@cubby.invalid
  put /etc/sudoers.d/cubby 440 <<'END'
Defaults !fqdn
Defaults env_keep += "SSL_CERT_FILE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS"
Defaults env_keep += "NPM_CONFIG_GLOBALCONFIG COREPACK_NPM_REGISTRY DEBIAN_FRONTEND"
user ALL=(ALL:ALL) NOPASSWD: ALL
END
  echo LANG=C.UTF-8 | put /etc/locale.conf
}

set_up_apt() {
  offered /etc/apt/sources.list.d/debian.sources apt/debian.sources
  offered /etc/apt/apt.conf.d/10host apt/apt.conf
  put /etc/apt/apt.conf.d/20cubby <<'END'
// The package lists are as old as the image, so each install refreshes them first.
APT::Update "true";
APT::Get::Assume-Yes "true";
Acquire::Languages "none";
Acquire::Retries "3";
Dpkg::Use-Pty "false";
DPkg::Pre-Invoke { "/usr/lib/cubby/trust-host-certificates || true"; };

// Caches would add about 100 MB to the disk of each sandbox that installs anything.
Dir::Cache::pkgcache "";
Dir::Cache::srcpkgcache "";
APT::Keep-Downloaded-Packages "false";
END
  echo 'debconf debconf/frontend select Noninteractive' | inside debconf-set-selections
  put /usr/sbin/policy-rc.d 755 <<'END'
#!/bin/sh
# Installing a package starts no daemon.
exit 101
END
}

set_up_certificates() {
  # The first link serves until update-ca-certificates replaces it, which then follows the second.
  offered /etc/ssl/certs/ca-certificates.crt ca-bundle.crt
  offered /usr/local/share/ca-certificates/host certificates
  put /usr/lib/cubby/trust-host-certificates 755 <<'END'
#!/bin/sh
# Java's package builds its trust store from the single files in /etc/ssl/certs, not from the bundle.
for certificate in /usr/local/share/ca-certificates/host/*.crt; do
  if [ -e "$certificate" ] && [ ! -e "/etc/ssl/certs/$(basename "$certificate" .crt).pem" ]; then
    exec update-ca-certificates >/dev/null 2>&1
  fi
done
END
}

# Each link is the tool's weakest layer of settings, so a user's or a project's own still win.
set_up_registries() {
  offered /etc/npmrc npmrc
  offered /etc/xdg/pip/pip.conf pip.conf
  put /etc/pip.conf <<'END'
[global]
root-user-action = ignore
disable-pip-version-check = true
END
  put /etc/mavenrc <<'END'
# Use the host's repositories, unless the caller or the project names global settings of its own.
case " $* ${MAVEN_ARGS-} $(cat .mvn/maven.config 2>/dev/null | tr '\n' ' ')" in
  *" -gs"* | *" --global-settings"*) ;;
  *)
    if [ -f /run/cubby/host/maven-settings.xml ]; then
      set -- --global-settings /run/cubby/host/maven-settings.xml "$@"
    fi
    ;;
esac
END
}

build() {
  bootstrap
  stage "setting up accounts and tools"
  lend_this_machine # Without root, the image has not even a /dev/null of its own.
  set_up_accounts
  set_up_apt
  set_up_certificates
  set_up_registries
  stage "fetching package lists"
  inside apt-get update --error-on=any >&2 # As a sandbox will, which also proves the links above.
  forget_this_machine
  stage "packing"
  tar --create --directory="$root" --numeric-owner --sort=name --one-file-system --exclude='./dev/*' .
}

run_recipe
