//! The methods that a raw client may call. One that a newer Chromium adds is refused until it is
//! listed here.

use cloche_policy::{Grant, Policy, Refusal};

/// What a method asks of the policy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// Keeps a client in step with its pages. The only kind that passes while a person has control.
    Upkeep,
    /// Reads, moves or runs a script.
    Use,
    Input,
    Upload,
    ReadCookies,
    WriteCookies,
    Diagnostics,
}

/// For each need, a domain and its methods on each line.
const METHODS: [(Need, &str); 7] = [
    (
        Need::Upkeep,
        "Audits enable disable
        Browser close getVersion getWindowBounds getWindowForTarget setContentsSize
        Browser setDownloadBehavior setWindowBounds
        Emulation clearDeviceMetricsOverride clearGeolocationOverride clearIdleOverride
        Emulation setCPUThrottlingRate setDefaultBackgroundColorOverride setDeviceMetricsOverride
        Emulation setEmulatedMedia setEmulatedVisionDeficiency setFocusEmulationEnabled
        Emulation setGeolocationOverride setIdleOverride setLocaleOverride
        Emulation setScriptExecutionDisabled setTimezoneOverride setTouchEmulationEnabled
        Emulation setUserAgentOverride
        Fetch continueRequest continueWithAuth disable enable failRequest
        IO close
        Inspector disable enable
        Log disable enable startViolationsReport stopViolationsReport
        Network disable emulateNetworkConditions emulateNetworkConditionsByRule enable
        Network overrideNetworkState setBlockedURLs setBypassServiceWorker setCacheDisabled
        Network setExtraHTTPHeaders setUserAgentOverride
        Page createIsolatedWorld disable enable getFrameTree getResourceTree
        Page removeScriptToEvaluateOnNewDocument screencastFrameAck setBypassCSP
        Page setDownloadBehavior setFontFamilies setInterceptFileChooserDialog
        Page setLifecycleEventsEnabled stopScreencast
        Performance disable enable
        Runtime addBinding disable enable releaseObject releaseObjectGroup removeBinding
        Runtime runIfWaitingForDebugger
        Security setIgnoreCertificateErrors
        Target attachToBrowserTarget attachToTarget detachFromTarget getBrowserContexts
        Target getTargetInfo getTargets setAutoAttach setDiscoverTargets",
    ),
    (
        Need::Use,
        "Accessibility disable enable getFullAXTree getPartialAXTree queryAXTree
        Animation disable enable getPlaybackRate setPlaybackRate
        Audits getEncodedResponse
        Browser cancelDownload grantPermissions resetPermissions
        CSS disable enable getComputedStyleForNode getMatchedStylesForNode getStyleSheetText
        DOM describeNode disable discardSearchResults enable focus getAttributes getBoxModel
        DOM getContentQuads getDocument getFrameOwner getNodeForLocation getOuterHTML
        DOM getSearchResults performSearch pushNodeByPathToFrontend
        DOM pushNodesByBackendIdsToFrontend querySelector querySelectorAll requestChildNodes
        DOM requestNode resolveNode scrollIntoViewIfNeeded
        DOMSnapshot captureSnapshot disable enable
        Fetch continueResponse fulfillRequest getResponseBody
        IO read
        Network clearBrowserCache getRequestPostData getResponseBody
        Page addScriptToEvaluateOnNewDocument bringToFront captureScreenshot close
        Page getLayoutMetrics getNavigationHistory handleJavaScriptDialog navigate
        Page navigateToHistoryEntry printToPDF reload setDocumentContent startScreencast
        Page stopLoading
        Performance getMetrics
        Runtime awaitPromise callFunctionOn evaluate getProperties terminateExecution
        Storage getUsageAndQuota
        Target activateTarget closeTarget createBrowserContext createTarget disposeBrowserContext",
    ),
    (
        Need::Input,
        "Input dispatchDragEvent dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent
        Input imeSetComposition insertText setInterceptDrags",
    ),
    (Need::Upload, "DOM setFileInputFiles"),
    (
        Need::ReadCookies,
        "Network getAllCookies getCookies
        Storage getCookies",
    ),
    (
        Need::WriteCookies,
        "Network clearBrowserCookies deleteCookies setCookie setCookies
        Storage clearCookies clearDataForOrigin setCookies",
    ),
    (
        Need::Diagnostics,
        "CSS startRuleUsageTracking stopRuleUsageTracking
        DOMDebugger getEventListeners
        Debugger disable enable getScriptSource resume setAsyncCallStackDepth setSkipAllPauses
        HeapProfiler collectGarbage
        Profiler disable enable startPreciseCoverage stopPreciseCoverage takePreciseCoverage
        Tracing end recordClockSyncMarker start",
    ),
];

impl Need {
    pub fn of(method: &str) -> Option<Self> {
        let (domain, name) = method.split_once('.')?;
        let lists = |line: &str| {
            let mut words = line.split_whitespace();
            words.next() == Some(domain) && words.any(|word| word == name)
        };
        METHODS.iter().find(|(_, lines)| lines.lines().any(lists)).map(|(need, _)| *need)
    }

    pub fn grant(self) -> Option<Grant> {
        match self {
            Self::Upkeep | Self::Use | Self::Input => None,
            Self::Upload => Some(Grant::Uploads),
            Self::ReadCookies | Self::WriteCookies => Some(Grant::Storage),
            Self::Diagnostics => Some(Grant::Diagnostics),
        }
    }

    pub fn check(self, policy: &Policy) -> Result<(), Refusal> {
        if matches!(self, Self::Input | Self::Upload | Self::WriteCookies) {
            policy.check_input()?;
        }
        self.grant().map_or(Ok(()), |grant| policy.check_grant(grant))
    }
}
