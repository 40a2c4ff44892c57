use super::{Folder, Ran, policy};

#[test]
fn policy_check_knows_audit_blocklists_methods_and_paths() {
    let rules = "allow: [{host: shop.test}, {host: shop.test, methods: [POST], paths: [/cart]}, \
                 {host: api.test, methods: [GET], paths: [/v1]}]";
    let policies = [
        ("default", format!("{{egress: {{{rules}, mode: Audit, denyFrom: [{{file: bad.txt}}]}}}}")),
        ("look", format!("{{egress: {{{rules}}}, actions: {{mode: ReadOnly}}}}")),
        ("act", format!("{{egress: {{{rules}}}, actions: {{mode: Allow}}}}")),
        ("gone", format!("{{egress: {{{rules}, denyFrom: [{{file: gone.txt}}]}}}}")),
        (
            "map",
            format!("{{egress: {{{rules}, denyFrom: [configMapKeyRef: {{name: a, key: b}}]}}}}"),
        ),
    ];
    let file: String =
        policies.iter().map(|(name, spec)| policy(&format!("{{name: {name}}}"), spec)).collect();
    let folder = Folder::with(&[("team/p.yaml", &file), ("team/bad.txt", "0.0.0.0 bad.test\n")]);
    for (arguments, expected, says) in [
        ("--name default", 0, "has 1 entries"),
        ("https://new.test/", 0, "by egress.mode: Audit"),
        ("https://www.bad.test/", 1, "blocklist egress.denyFrom[0]"),
        ("https://api.test/v1/items", 0, "allowed: "),
        ("https://api.test/v2", 1, "outside the methods and paths"),
        ("https://api.test/v1 --method post", 1, "outside the methods and paths"),
        ("https://shop.test/cart --method POST", 0, "passes unasked, unless"),
        (
            "https://shop.test/cart/pay --method POST",
            0,
            "held: this POST waits for approval, as kind payment",
        ),
        ("wss://shop.test/live", 0, "held: this WEBSOCKET"),
        ("https://shop.test/x --method PUT --name look", 1, "is ReadOnly"),
        ("https://shop.test/x --method PUT --name act", 0, "passes unasked."),
        ("https://shop.test/x --method FETCH", 2, "is not a method"),
        ("--name gone", 2, "until egress.denyFrom[0]"),
        ("https://shop.test/ --name gone", 1, "reaches nothing until"),
        ("https://shop.test/ --name map", 1, "no policy file holds it"),
        ("https://shop.test/ --name map --cluster", 0, "were not checked"),
    ] {
        let Ran { code, stdout, stderr } =
            folder.run(&format!("policy check team/p.yaml {arguments}"));
        let said = stdout + &stderr;
        assert!(code == expected && said.contains(says), "{arguments}: {code}: {said}");
    }
}
