#!/bin/bash
# Builds what the default image adds to base.tar, the slim one: a screen and a browser.
# shellcheck source=worker/src/main/resources/dev/cubby/worker/image/recipe.sh
source ./recipe.sh

readonly own=/usr/lib/cubby
readonly packages=(
  tigervnc-standalone-server openbox x11-utils x11-xserver-utils xdotool xterm
  chromium ffmpeg
  fonts-dejavu-core fonts-liberation fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core
)

set_up_screen() {
  put $own/screen 755 <default/screen
  # With more desktops than one, scrolling over the background would hide every window.
  # Openbox grabs its keys anew at each change of the keyboard, of which typing can make hundreds.
  sed -i -e 's|<number>4</number>|<number>1</number>|' -e '/<keybind /,/<\/keybind>/d' \
    -e '/<\/keyboard>/i <keybind key="A-F4"><action name="Close"/></keybind>' \
    -e '/<\/keyboard>/i <keybind key="A-Tab"><action name="NextWindow"/></keybind>' \
    "$root/etc/xdg/openbox/rc.xml"
}

set_up_chromium() {
  put $own/browser 755 <default/browser
  # Debian's own files there fetch extensions, give Google's API keys, and avoid /dev/shm.
  rm -f "$root"/etc/chromium.d/*
  put /etc/chromium.d/cubby <default/chromium-flags.sh
  put /etc/chromium/policies/managed/cubby.json <default/chromium-policies.json
}

set_up_playwright() {
  local file
  for file in package.json package-lock.json; do
    put $own/$file <default/$file
  done
  inside env NODE_EXTRA_CA_CERTS=$host/ca-bundle.crt NPM_CONFIG_GLOBALCONFIG=$host/npmrc \
    npm ci --prefix $own --cache /run/cubby/npm --ignore-scripts --no-audit --no-fund >&2
  for file in default/cubby/*; do
    put "$own/node_modules/cubby/${file##*/}" 755 <"$file"
  done
  ln -s $own/node_modules/cubby/command.js "$root/usr/local/bin/cubby-browser"
  ln -s $own/node_modules/playwright/cli.js "$root/usr/local/bin/playwright"
  # Any user's own Playwright may download its browsers beside these.
  install -d -m 1777 "$root/opt/playwright" "$root/opt/playwright/.links"
  inside env PLAYWRIGHT_BROWSERS_PATH=/opt/playwright NODE_PATH=$own/node_modules \
    node <default/link-browsers.cjs >&2
}

# Every file that was made or changed since `before`.
pack_changes() {
  (cd "$root" && find . -xdev -mindepth 1 ! -path './dev/*' -cnewer ../before -print0) | sort -z |
    tar --create --directory="$root" --numeric-owner --null --no-recursion --files-from=-
}

build() {
  stage "unpacking the slim image"
  mkdir "$root"
  tar --extract --file=base.tar --directory="$root" --numeric-owner
  rm base.tar
  touch before
  sleep 1 # Some file systems keep times to the second.
  lend_this_machine
  stage "downloading the screen, Chromium, ffmpeg and fonts"
  inside apt-get install --no-install-recommends --download-only "${packages[@]}" >&2
  stage "installing them"
  inside env DEBIAN_FRONTEND=noninteractive \
    apt-get install --no-install-recommends --no-update "${packages[@]}" >&2
  set_up_screen
  set_up_chromium
  stage "installing Playwright"
  set_up_playwright
  inside apt-get clean
  inside fc-cache --system-only
  offered /etc/ssl/certs/ca-certificates.crt ca-bundle.crt
  forget_this_machine
  stage "packing"
  pack_changes
}

run_recipe
