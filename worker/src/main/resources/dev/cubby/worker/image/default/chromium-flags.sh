# shellcheck shell=sh
# Debian's launcher reads this before each start of Chromium.
flags() { CHROMIUM_FLAGS="$CHROMIUM_FLAGS $*"; }

# Chromium's own sandbox needs user namespaces, which Cubby's denies. There is no GPU or keyring.
flags --no-sandbox --password-store=basic --no-first-run --no-default-browser-check
flags --disable-gpu-compositing --use-angle=swiftshader --enable-unsafe-swiftshader

# It contacts only what it is sent to. Services with no switch get a port that it refuses to dial.
nowhere=https://127.0.0.1:9
flags --disable-background-networking --disable-component-update --disable-domain-reliability
flags --disable-quic --disable-pings
flags --gaia-url=$nowhere --gcm-checkin-url=$nowhere --google-base-url=$nowhere --google-url=$nowhere
flags --component-updater=url-source=$nowhere --autofill-server-url=$nowhere
flags --optimization-guide-service-get-models-url=$nowhere

# Each of its processes has a dozen threads, which count towards the sandbox's limit.
flags --disable-site-isolation-trials --renderer-process-limit=4 --num-raster-threads=1
unwanted=SpareRendererForSitePerProcess,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton
unwanted=$unwanted,WebUIOmniboxPopup,WebUIOmniboxAimPopup,OptimizationGuideOnDeviceModel
# Only the last such list counts, and Playwright passes one too.
for argument; do
  case $argument in --disable-features=*) unwanted=$unwanted,${argument#*=} ;; esac
done
set -- "$@" "--disable-features=$unwanted"
