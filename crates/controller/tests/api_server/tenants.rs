//! One installation for several namespaces, under the administrator's caps.

use cloche_api::{StoredSession, Tenants};
use cloche_backends::KubernetesBackend;
use cloche_protocol::{Code, Isolation};
use cloche_sessions::{NewSession, PolicySource, SessionControl, SessionSource};
use cloche_testkit::cluster::{Installation, eventually, key};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use secrecy::ExposeSecret;
use serde_json::{Value, json, to_value};

use crate::gateway::{PATIENT, new};
use crate::proxy::Rig;

/// Adds a namespace to the installation, and gives the same cluster with that one as its own.
async fn add_tenant(cluster: &mut Installation) -> Installation {
    let mut tenant = cluster.clone();
    tenant.settings.session_namespace.push_str("-b");
    let (name, system) = (&tenant.settings.session_namespace, &cluster.settings.system_namespace);
    cluster.plane.run(&format!("kubectl create namespace {name}"), "").await.unwrap();
    let upgrade = format!(
        "helm upgrade cloche charts/cloche -n {system} --reset-then-reuse-values \
         --disable-openapi-validation --set tenantNamespaces={{{name}}}"
    );
    cluster.plane.run(&upgrade, "").await.unwrap();
    cluster.settings.other_namespaces.push(name.clone());
    tenant
}

async fn network_policy(cluster: &Installation) -> Value {
    to_value(cluster.get::<NetworkPolicy>("cloche-policy-shop").await.unwrap().spec).unwrap()
}

#[tokio::test]
async fn tenants_with_equal_names_stay_apart_and_all_three_parts_hold_each_to_its_caps() {
    let mut a = Installation::new().await;
    let b = add_tenant(&mut a).await;
    a.settings.other_namespaces.push("has-no-roles".into());
    let (in_a, in_b) = (a.settings.session_namespace.clone(), b.settings.session_namespace.clone());
    let direct = json!([{"cidr": "10.30.0.0/24", "ports": [443]}]);
    let caps = json!({"namespaces": {&in_a: {"direct": direct}}});
    a.settings.caps = Some(caps.to_string().parse().unwrap());
    let tenants = Tenants::new(&[&*in_a, &in_b, "has-no-roles"], a.settings.caps.clone()).unwrap();
    let (rig, controller) = tokio::join!(Rig::serving(&a, tenants.clone()), a.controller());

    let place = json!({"name": "shop", "key": "password"});
    let mut spec = rig.allowing_the_site();
    spec["secrets"] = json!([{"name": "login", "secretKeyRef": place, "hosts": ["shop.test"]}]);
    b.policy("shop", spec.clone()).await;
    spec["egress"]["direct"] = direct;
    a.policy("shop", spec.clone()).await;
    a.kubectl("create secret generic shop --from-literal password=of-a", "").await;
    a.kubectl("label secret shop cloche.dev/browser-secret=true", "").await;
    let client = a.config_of("gateway").await.try_into().unwrap();
    let gateway = KubernetesBackend::connect(client, tenants, key("gateway"), PATIENT).await;
    let both = async || Some(gateway.policies()).filter(|all| all.len() == 2);
    let policies = eventually("both policies", both).await;
    let secret =
        async |index: usize| gateway.secret(&policies[index], &policies[index].secrets[0]).await;
    assert_eq!(secret(0).await.unwrap().expose_secret(), "of-a");
    assert_eq!(secret(1).await.unwrap_err().code, Code::BlockedByPolicy);

    let id_of_b = gateway.session_id(&in_b, "s");
    let (of_a, of_b, browser_a, browser_b) = tokio::join!(
        gateway.open(new(&a, "s")),
        gateway.open(new(&b, &id_of_b)),
        a.run_pod("s", Isolation::Proven),
        b.run_pod("s", Isolation::Proven),
    );
    assert_ne!(of_a.unwrap().endpoint, of_b.unwrap().endpoint);
    let listed = gateway.list().await.unwrap().into_iter().map(|it| (it.id, it.namespace));
    let expected = [("s".to_owned(), in_a.clone()), (format!("s.{in_b}"), in_b.clone())];
    assert_eq!(listed.collect::<Vec<_>>(), expected);
    let astray = NewSession { id: id_of_b.clone(), ..new(&a, "") };
    assert_eq!(gateway.open(astray).await.unwrap_err().code, Code::InvalidArgument);
    let (rules_a, rules_b) = (network_policy(&a).await, network_policy(&b).await);
    assert_eq!(rules_a["egress"].as_array().unwrap().len(), 2);
    let peers = [&rules_b["ingress"][0]["from"][1], &rules_b["egress"][0]["to"][0]];
    for peer in peers.map(|peer| &peer["namespaceSelector"]["matchLabels"]) {
        assert_eq!(peer["kubernetes.io/metadata.name"], a.settings.system_namespace);
    }
    let [token_a, token_b] =
        [&browser_a, &browser_b].map(|it| it.state().bindings[0].egress_token.clone());
    rig.answers(&token_b, "200").await;

    // The proxy and the gateway need no controller to tell them.
    drop(controller);
    b.policy("shop", spec).await;
    rig.answers(&token_b, "407").await;
    rig.answers(&token_a, "200").await;
    let only_a = async || (gateway.policies() == policies[..1]).then_some(());
    eventually("the gateway to drop the policy", only_a).await;
    let _controller = a.controller().await;
    let message = b.policy_says("shop", "CapExceeded").await.message;
    assert!(message.contains("spec.egress.direct[0] is over"), "{message}");
    b.session_says("s", "Ready", "PolicyInvalid").await;
    assert_eq!((network_policy(&b).await, browser_b.state().bindings.len()), (rules_b, 1));

    gateway.close(&id_of_b).await.unwrap();
    b.none_left::<StoredSession>().await;
    assert_eq!(gateway.get_fresh(&id_of_b).await.unwrap_err().code, Code::SessionNotFound);
    assert_eq!(gateway.get("s").await.unwrap().namespace, in_a);
}

#[tokio::test]
async fn with_one_namespace_and_no_caps_a_policy_opens_no_private_range() {
    let mut cluster = Installation::new().await;
    cluster.settings.caps = None;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({"egress": {"privateRanges": ["10.96.0.0/12"]}})).await;
    assert!(cluster.policy_says("shop", "CapExceeded").await.message.contains("policyCaps"));
    cluster.policy("shop", json!({"egress": {"allow": [{"host": "shop.test"}]}})).await;
    cluster.policy_says("shop", "Accepted").await;
}
