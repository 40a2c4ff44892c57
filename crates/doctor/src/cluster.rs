//! The checks of an installation, made with the rights of the kubeconfig's user.
//!
//! Objects are read as plain JSON, since the installation may be of another version.

use std::time::Duration;

use cloche_api::BrowserPolicy;
use cloche_policy::is_loopback;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::Pod;
use kube::api::{ApiResource, DynamicObject, ListParams};
use kube::{Api, Client, Config, Resource};
use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;

use crate::reasons::known_fix;
use crate::report::{Problem, Report, causes, problem, text};
use crate::{Args, trial};

const DEADLINE: Duration = Duration::from_secs(30);
const OLDEST_MINOR: u32 = 31;
const OURS: &str = "app.kubernetes.io/name=cloche";

pub(crate) async fn check(args: &Args, report: &mut Report) -> Option<()> {
    let fix = "Set KUBECONFIG, or choose a context with kubectl config use-context.";
    let client = connect().await.map_err(|cause| problem(causes(cause), fix));
    let client = report.need("cluster", client)?;
    report.note("cluster", version(&client).await)?;

    let deployments = list::<Deployment>(&client, &args.namespace, OURS).await;
    let deployments = report.need("installation", deployments)?;
    let of = |component: &str| {
        let is_it =
            |it: &&Value| it["metadata"]["labels"]["app.kubernetes.io/component"] == component;
        deployments.iter().find(is_it)
    };
    let fix = "Install the chart, or name its namespace with --namespace.";
    let missing = |part| problem(format!("the namespace {} has no {part}", args.namespace), fix);
    let controller =
        report.need("installation", of("controller").ok_or_else(|| missing("controller")))?;
    for component in ["controller", "egress", "gateway"] {
        let found = match of(component) {
            Some(deployment) => replicas(&client, &args.namespace, component, deployment).await,
            None => Err(missing(component)),
        };
        report.note(component, found);
    }

    let (mut usable, mut has_policies) = (Vec::new(), false);
    for namespace in
        variable(controller, "CLOCHE_SESSION_NAMESPACE").unwrap_or(&args.namespace).split(',')
    {
        let policies = list::<BrowserPolicy>(&client, namespace, "").await;
        for policy in report.need("policies", policies).unwrap_or_default() {
            let name = text(&policy["metadata"]["name"]);
            let check = format!("policy {namespace}/{name}");
            if check_policy(&check, &policy, report).is_some() {
                usable.push((namespace, name.to_owned()));
            }
            check_direct(&client, &check, &policy, report).await;
            has_policies = true;
        }
    }
    if !has_policies && args.session_policy.is_none() {
        let fix = "Apply one, such as deploy/examples/shop.yaml, and run this again.";
        report.warn("session", "there is no policy yet, so no session was tried", fix);
        return Some(());
    }
    let (namespace, policy) =
        report.need("session", choose(&usable, args.session_policy.as_deref()))?;
    trial::run(&client, namespace, policy, args.open_timeout.duration(), report).await
}

/// As kubectl does, it reaches loopback without `HTTPS_PROXY`.
async fn connect() -> anyhow::Result<Client> {
    let mut config = Config::infer().await?;
    let from_variable = |proxy: &Url| {
        let mut variables = ["HTTPS_PROXY", "https_proxy"].into_iter().flat_map(std::env::var);
        variables.any(|it| it.parse().as_ref() == Ok(proxy))
    };
    if is_loopback(&config.cluster_url.to_string().parse()?) {
        config.proxy_url.take_if(|it| it.to_string().parse().is_ok_and(|it| from_variable(&it)));
    }
    Ok(config.try_into()?)
}

/// Cilium matches no pod and no node by its address.
async fn check_direct(client: &Client, check: &str, policy: &Value, report: &mut Report) {
    let is_cilium = async || {
        let groups = ask(client.list_api_groups()).await;
        groups.is_ok_and(|all| all.groups.iter().any(|group| group.name == "cilium.io"))
    };
    if items(&policy["spec"]["egress"]["direct"]).next().is_some() && is_cilium().await {
        report.warn(
            check,
            "under Cilium, egress.direct opens no pod or Service of this cluster",
            "Reach those through the proxy: list the host in egress.allow, and its range in \
             egress.privateRanges.",
        );
    }
}

async fn version(client: &Client) -> Result<String, Problem> {
    let version = ask(client.apiserver_version()).await?;
    let minor = version.minor.trim_end_matches('+').parse().unwrap_or(OLDEST_MINOR);
    let found = format!("Kubernetes {}", version.git_version);
    if minor < OLDEST_MINOR {
        return Err(problem(found, format!("Upgrade to 1.{OLDEST_MINOR} or later.")));
    }
    Ok(found)
}

async fn replicas(
    client: &Client,
    namespace: &str,
    component: &str,
    deployment: &Value,
) -> Result<String, Problem> {
    let name = text(&deployment["metadata"]["name"]);
    let wanted = deployment["spec"]["replicas"].as_u64().unwrap_or(1);
    let ready = deployment["status"]["readyReplicas"].as_u64().unwrap_or(0);
    let found = format!("{ready} of {wanted} replicas are ready");
    if wanted == 0 {
        return Err(problem(found, format!("Set the chart's {component}.replicas to 1 or more.")));
    }
    if ready >= wanted {
        return Ok(found);
    }
    let labels = format!("{OURS},app.kubernetes.io/component={component}");
    let pods = list::<Pod>(client, namespace, &labels).await?;
    let Some(why) = pods.iter().find_map(why_unready) else {
        return Err(problem(found, format!("See: kubectl describe deploy/{name} -n {namespace}")));
    };
    let fix = format!("See: kubectl logs deploy/{name} -n {namespace}");
    Err(problem(format!("{found}. {why}"), known_fix(&why).unwrap_or(&fix)))
}

/// Why a pod is not ready, in the words of its last crash, its kubelet or the scheduler.
fn why_unready(pod: &Value) -> Option<String> {
    let status = &pod["status"];
    let containers = items(&status["containerStatuses"]).filter(|it| it["ready"] != true);
    let states =
        containers.flat_map(|it| [&it["lastState"]["terminated"], &it["state"]["waiting"]]);
    let unmet = items(&status["conditions"]).filter(|it| it["status"] == "False");
    states.chain(unmet).find(|it| it["reason"].is_string()).map(said)
}

fn check_policy(check: &str, policy: &Value, report: &mut Report) -> Option<()> {
    let found = match condition(policy, "Ready") {
        Some(ready) if ready["status"] == "True" => Ok("it is ready"),
        Some(ready) => Err(refused(ready)),
        None => Err(problem("no controller has looked at it", "See the controller's log.")),
    };
    report.note(check, found)?;
    if let Some(what) = policy["status"]["warm"]["problem"].as_str() {
        let fix = known_fix(what).unwrap_or("See its pods, with kubectl describe.");
        report.warn(check, format_args!("its warm browsers do not start. {what}"), fix);
    }
    Some(())
}

/// The one that is asked for. Otherwise `default`, or else the first.
fn choose<'a>(
    usable: &'a [(&'a str, String)],
    asked: Option<&str>,
) -> Result<&'a (&'a str, String), Problem> {
    let wanted = asked.unwrap_or("default");
    let named = usable.iter().find(|(at, name)| name == wanted || format!("{at}/{name}") == wanted);
    named.or(usable.first().filter(|_| asked.is_none())).ok_or_else(|| {
        let what =
            format!("no policy{} is ready", asked.map(|it| format!(" {it}")).unwrap_or_default());
        problem(what, "Fix one above, or apply one, such as deploy/examples/shop.yaml.")
    })
}

async fn list<K: Resource<DynamicType = ()>>(
    client: &Client,
    namespace: &str,
    labels: &str,
) -> Result<Vec<Value>, Problem> {
    let listed =
        ask(api::<K>(client, namespace).list(&ListParams::default().labels(labels))).await?;
    Ok(listed.items.iter().map(|object| json!(object)).collect())
}

pub(crate) fn api<K: Resource<DynamicType = ()>>(
    client: &Client,
    namespace: &str,
) -> Api<DynamicObject> {
    Api::namespaced_with(client.clone(), namespace, &ApiResource::erase::<K>(&()))
}

pub(crate) async fn ask<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, Problem> {
    let unreached = "Check your kubeconfig and your network, with: kubectl version";
    let answer = timeout(DEADLINE, request).await;
    answer.map_err(|_| problem("the API server does not answer", unreached))?.map_err(|cause| {
        let kube::Error::Api(status) = cause else { return problem(causes(cause), unreached) };
        let fix = match status.code {
            403 => "Run this as a user who has that right.",
            404 => "Install the CRDs: cloche crds | kubectl apply --server-side -f -",
            _ => unreached,
        };
        problem(format!("the API server says: {}", status.message), fix)
    })
}

fn variable<'a>(deployment: &'a Value, name: &str) -> Option<&'a str> {
    let mut variables = items(&deployment["spec"]["template"]["spec"]["containers"][0]["env"]);
    variables.find(|it| it["name"] == name)?["value"].as_str()
}

pub(crate) fn condition<'a>(object: &'a Value, kind: &str) -> Option<&'a Value> {
    items(&object["status"]["conditions"]).find(|it| it["type"] == kind)
}

pub(crate) fn refused(condition: &Value) -> Problem {
    let fix = known_fix(text(&condition["reason"])).or(known_fix(text(&condition["message"])));
    problem(said(condition), fix.unwrap_or("See that reason in docs/install.md."))
}

pub(crate) fn said(state: &Value) -> String {
    format!("{}: {}", text(&state["reason"]), text(&state["message"]))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
