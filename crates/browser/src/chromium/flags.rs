//! Chromium's command line and preferences. The first group is what the allowlist rests on.

use std::net::SocketAddr;
use std::path::Path;

use super::display::SCREEN;

/// Chromium's own services are pointed at this name, and the forwarder drops it without a word.
/// Otherwise they would fill the list of blocked hosts, or reach Google under `*`.
pub const NOWHERE: &str = "chromium-services.invalid";

const CONTAINMENT: [&str; 8] = [
    // Fetch interception misses the headless shell's speculative prefetches. They have no switch of
    // their own, so their scheduler is given no room.
    "--enable-features=PrefetchSchedulerTesting:kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0\
     /kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0",
    // By default, loopback and link-local addresses skip the proxy.
    "--proxy-bypass-list=<-loopback>",
    // Without this, a page can leak by DNS through the name of a TURN server.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    // Full Chromium reads only the first of these two, and the headless shell only the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    // Off by default in the headless shell.
    "--site-per-process",
    // No debugging port exists, and the browser exits when the pipe closes.
    "--remote-debugging-pipe",
];

const BEHAVIOUR: [&str; 23] = [
    // Nobody would see the prompt, and the page would wait for ever.
    "--deny-permission-prompts",
    // A link that scrolls to a text tells whether the page holds it, a secret too.
    "--disable-scroll-to-text-fragment",
    "--disable-gpu",
    // A container's /dev/shm is 64 MB.
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-field-trial-config",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-popup-blocking",
    "--disable-smooth-scrolling",
    // Full Chromium would retry a refused address by itself.
    "--disable-auto-reload",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    // Pages should lay themselves out for a mouse, which a headless browser does not report.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

const DISABLED_FEATURES: [&str; 18] = [
    // The browser itself makes the requests of these, outside the guard's view.
    "Reporting",
    "ConversionMeasurement",
    "InterestGroupStorage",
    "SharedStorageAPI",
    "FedCm",
    "BackgroundFetch",
    "WebPayments",
    "ServiceWorkerPaymentApps",
    // These two send multicast packets, which no proxy sees.
    "MediaRouter",
    "WebRtcHideLocalIpsWithMdns",
    // A page that comes back from this cache would bring old refs with it.
    "BackForwardCache",
    // The agent asked for one scheme and port, and the policy judged that one.
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    "AutofillServerCommunication",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "Translate",
    "PaintHolding",
];

const SERVICE_ADDRESSES: [&str; 5] = [
    "--gaia-url=",
    "--google-base-url=",
    "--gcm-checkin-url=",
    "--component-updater=url-source=",
    "--variations-server-url=",
];

/// Read by full Chromium. With its viewer off, it downloads a PDF as the headless shell does.
pub const PREFERENCES: &str = r#"{
  "plugins": {"always_open_pdf_externally": true},
  "credentials_enable_service": false,
  "profile": {"password_manager_leak_detection": false},
  "autofill": {"profile_enabled": false, "credit_card_enabled": false},
  "net": {"network_prediction_options": 2},
  "ssl": {"error_override_allowed": false},
  "safebrowsing": {"enabled": false}
}"#;

#[derive(Clone, Copy)]
pub struct Forwarders {
    pub web: SocketAddr,
    pub sockets: SocketAddr,
}

impl Forwarders {
    /// Over SOCKS every request is a tunnel, so a refusal can never look like a page that loaded.
    /// Only WebSockets take the last rule, which is how the guard gets to see them.
    pub fn proxy_rules(self) -> String {
        let Self { web, sockets } = self;
        format!("http=socks5://{web};https=socks5://{web};socks=socks5://{sockets}")
    }
}

pub fn flags(
    profile: &Path,
    forwarders: Forwarders,
    key_hash: &str,
    sandbox: bool,
    headed: bool,
) -> Vec<String> {
    let mut flags: Vec<_> = CONTAINMENT.into_iter().chain(BEHAVIOUR).map(str::to_owned).collect();
    flags.push(format!("--proxy-server={}", forwarders.proxy_rules()));
    // The forwarder's own key, with which it ends Chromium's TLS to inspected hosts.
    flags.push(format!("--ignore-certificate-errors-spki-list={key_hash}"));
    flags.push(format!("--disable-features={}", DISABLED_FEATURES.join(",")));
    flags.extend(SERVICE_ADDRESSES.map(|flag| format!("{flag}https://{NOWHERE}/")));
    flags.push(format!("--user-data-dir={}", profile.display()));
    flags.extend((!sandbox).then(|| "--no-sandbox".to_owned()));
    if headed {
        flags.push(format!("--window-size={},{}", SCREEN.0, SCREEN.1));
        // The last one keeps the bar about unsupported flags from covering the page.
        flags.extend(["--window-position=0,0", "--test-type"].map(str::to_owned));
    } else {
        flags.push("--headless".to_owned());
    }
    flags.push("about:blank".to_owned());
    flags
}
