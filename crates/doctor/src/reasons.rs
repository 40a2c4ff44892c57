//! What to do about each reason that a policy, a pod or a session can give.

/// A reason's name, or words that only its message has.
const FIXES: [(&[&str], &str); 16] = [
    (
        &["NetworkPolicyNotEnforced", "IsolationLost"],
        "Install a network plugin that enforces NetworkPolicy, such as Calico or Cilium.",
    ),
    (
        &["ProxyUnreachable"],
        "See that the egress proxy's pods are ready, and that nothing closes their port 3128.",
    ),
    (
        &["ImagePull", "ErrImage", "InvalidImageName"],
        "Push the images where nodes can pull them, and set imageRegistry and imagePullSecrets.",
    ),
    (
        &["Unschedulable", "Evicted"],
        "Add a node, or change the resources, nodeSelector or tolerations that the pod asks for.",
    ),
    (&["BrowserOutdated"], "Set browser.image and browser.headedImage to this release's images."),
    (&["CrdsOutdated"], "Run: cloche crds | kubectl apply --server-side --force-conflicts -f -"),
    (
        &["ForeignNetworkPolicy"],
        "Make that NetworkPolicy's podSelector leave out app.kubernetes.io/component=browser.",
    ),
    (&["CapExceeded"], "Narrow the policy, or have an administrator raise the chart's policyCaps."),
    (
        &["LimitExceeded", "maxSessions"],
        "Close some sessions, or raise the policy's limits.maxSessions.",
    ),
    (
        &["QuotaExceeded", "PodRefused", "NetworkPolicyRefused"],
        "Raise the namespace's quota, or change the admission rule that the message names.",
    ),
    (&["OutOfMemory", "OOMKilled"], "Raise the pod's memory limit."),
    (&["CreateContainerConfigError"], "Create the Secret or the key that the message names."),
    (
        &["InvalidSpec", "PolicyInvalid"],
        "Run `cloche policy check FILE`, and apply the policy again.",
    ),
    (
        &["no BrowserPolicy", "no policy", "PolicyNotFound"],
        "Apply a policy, such as deploy/examples/shop.yaml, or name one with --session-policy.",
    ),
    (
        &["sandbox", "Sandbox"],
        "Let Chromium make its sandbox: allow unprivileged user namespaces, or install \
         chromium-sandbox. In a cluster, see sandbox in docs/install.md.",
    ),
    (
        &["Chromium did not start", "BrowserExited"],
        "Run that Chromium with --headless to see why it ends, or use another.",
    ),
];

pub(crate) fn known_fix(said: &str) -> Option<&'static str> {
    let known = FIXES.iter().find(|(signs, _)| signs.iter().any(|sign| said.contains(sign)));
    known.map(|(_, fix)| *fix)
}

pub(crate) fn fix_in(said: &str) -> &'static str {
    known_fix(said).unwrap_or("Follow that message. The gateway's log has more.")
}
