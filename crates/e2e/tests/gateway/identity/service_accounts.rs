//! ServiceAccount tokens on a real API server, with the gateway under the chart's RBAC.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use cloche_testkit::servers::free_port;
use cloche_testkit::{Gateway, eventually, repository};
use serde_json::json;

use super::{identity, policies, status};

const GATEWAY: &str = "system:serviceaccount:default:cloche-gateway";

pub struct Plane {
    pub folder: PathBuf,
    script: Child,
}

impl Plane {
    pub fn start() -> Self {
        let mut script = Command::new(repository().join("tests/cluster/control-plane"))
            .args([(); 3].map(|()| free_port().to_string()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut folder = String::new();
        BufReader::new(script.stdout.take().unwrap()).read_line(&mut folder).unwrap();
        let plane = Self { folder: folder.trim().into(), script };
        assert!(!folder.is_empty(), "the control plane did not start");
        plane
    }

    /// Runs `kubectl` or `helm`.
    pub fn run(&self, line: &str) -> String {
        let mut words = line.split_whitespace();
        let output = Command::new(self.folder.join(words.next().unwrap()))
            .args(words)
            .current_dir(repository())
            .env("KUBECONFIG", self.folder.join("kubeconfig"))
            .env("KUBECACHEDIR", self.folder.join("cache"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Makes an account, binds it with `kubectl create BINDING`, and gives its token.
    fn account(&self, name: &str, binding: &str) -> String {
        self.run(&format!("kubectl create serviceaccount {name}"));
        if !binding.is_empty() {
            self.run(&format!("kubectl create {binding} {name} --serviceaccount default:{name}"));
        }
        self.run(&format!("kubectl create token {name} --audience cloche"))
    }

    fn gateway_as(&self, account: &str) -> Gateway {
        let config = std::fs::read_to_string(self.folder.join("kubeconfig")).unwrap();
        let confined = config.replace("user: {token", &format!("user: {{as: \"{account}\", token"));
        assert_ne!(confined, config);
        let kubeconfig = super::file(&confined);
        let policies = policies(&["a/shop", "a/docs", "b/shop"], "{}");
        Gateway::start_with(
            &["--kubernetes-audience=cloche", "--policy", policies.to_str().unwrap()],
            &[("KUBECONFIG", kubeconfig.to_str().unwrap())],
        )
    }

    fn token_reviews(&self) -> u64 {
        let log = std::fs::read_to_string(self.folder.join("audit.log")).unwrap();
        log.lines().filter(|line| line.contains("/tokenreviews")).count() as u64
    }
}

impl Drop for Plane {
    fn drop(&mut self) {
        // Waiting closes the script's input first.
        let _ = self.script.wait();
    }
}

/// One test, since the control plane is slow to start.
#[tokio::test]
async fn a_service_account_has_the_reach_that_rbac_gives_it_and_no_more() {
    let plane = Plane::start();
    plane.run("helm install cloche charts/cloche --skip-crds --disable-openapi-validation");
    plane.run("kubectl create namespace a");
    let only_docs = super::file(
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: docs}, rules: [\
         {apiGroups: [cloche.dev], resources: [browserpolicies], resourceNames: [docs], \
         verbs: [operate]}]}",
    );
    plane.run(&format!("kubectl create -n a -f {}", only_docs.display()));
    let gateway = plane.gateway_as(GATEWAY);

    let agent = plane.account("agent", "rolebinding -n a --clusterrole cloche-agent");
    let reviewer = plane.account("reviewer", "rolebinding -n a --role docs");
    let operator = plane.account("operator", "rolebinding -n a --clusterrole cloche-operator");
    let admin = plane.account("admin", "clusterrolebinding --clusterrole cloche-admin");
    for (token, role, namespace, policy) in [
        (&agent, "agent", Some("a"), None),
        (&reviewer, "operator", Some("a"), Some("docs")),
        (&operator, "operator", Some("a"), None),
        (&admin, "admin", None, None),
    ] {
        let reach = json!([{ "role": role, "namespace": namespace, "policy": policy }]);
        assert_eq!(identity(&gateway, token).await["reach"], reach);
    }
    let name = "kubernetes:system:serviceaccount:default:agent";
    assert_eq!(identity(&gateway, &agent).await["name"], name);
    assert_eq!(status(&gateway, &agent, "GET /sessions").await, 200);
    assert_eq!(status(&gateway, &agent, "GET /audit/events").await, 403);
    assert_eq!(status(&gateway, &plane.account("unbound", ""), "GET /sessions").await, 403);
    for audience in ["", "--audience other"] {
        let token = plane.run(&format!("kubectl create token admin {audience}"));
        assert_eq!(status(&gateway, &token, "GET /sessions").await, 401, "{audience}");
    }

    let unable_to_ask = plane.gateway_as("system:serviceaccount:default:unbound");
    assert_eq!(status(&unable_to_ask, &admin, "GET /sessions").await, 503);

    plane.run("kubectl delete rolebinding -n a agent");
    plane.run("kubectl delete serviceaccount reviewer");
    // Meanwhile, what the gateway remembers of those two runs out.
    bad_tokens_do_not_flood_the_api_server(&plane, &gateway, &admin).await;
    for (token, expected) in [(&agent, 403), (&reviewer, 401)] {
        let is_out = async || status(&gateway, token, "GET /sessions").await == expected;
        eventually("the account lost its access", is_out).await;
    }
}

async fn bad_tokens_do_not_flood_the_api_server(plane: &Plane, gateway: &Gateway, good: &str) {
    let (before, started) = (plane.token_reviews(), std::time::Instant::now());
    let unsigned = good.rsplit_once('.').unwrap().0;
    for number in 0..300 {
        let forged = status(gateway, &format!("{unsigned}.{number:04}"), "GET /sessions").await;
        assert!([401, 429].contains(&forged), "{forged}");
        assert_eq!(status(gateway, good, "GET /sessions").await, 200);
    }
    let reviews = plane.token_reviews() - before;
    assert!((20..=35 + started.elapsed().as_secs()).contains(&reviews), "{reviews}");
}
