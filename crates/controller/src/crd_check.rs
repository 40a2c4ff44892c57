//! Helm never upgrades CRDs, and the API server drops the fields that its copy does not know.

use cloche_api::Reason;
use cloche_lifecycle::Cause;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray,
};
use kube::{Api, Client, ResourceExt};

/// Says what the installed CRDs lack, if anything.
pub(crate) async fn outdated(client: &Client) -> kube::Result<Option<Cause>> {
    let api = Api::<CustomResourceDefinition>::all(client.clone());
    let mut missing = Vec::new();
    for ours in cloche_api::crds() {
        let installed = api.get_opt(&ours.name_any()).await?;
        for version in &ours.spec.versions {
            let theirs = installed.as_ref().and_then(|crd| schema(crd, &version.name));
            if let Some(wanted) = schema(&ours, &version.name) {
                compare(&ours.spec.names.kind, wanted, theirs, &mut missing);
            }
        }
    }
    Ok((!missing.is_empty()).then(|| {
        let message = format!(
            "the installed CRDs are older than this controller, so new sessions are refused. Run \
             `cloche crds | kubectl apply --server-side --force-conflicts -f -`, then apply your \
             policies again. They lack {}",
            missing.join(", ")
        );
        Cause::new(Reason::CrdsOutdated, message)
    }))
}

fn schema<'a>(crd: &'a CustomResourceDefinition, version: &str) -> Option<&'a JSONSchemaProps> {
    let served = crd.spec.versions.iter().find(|served| served.name == version)?;
    served.schema.as_ref()?.open_api_v3_schema.as_ref()
}

fn compare(
    path: &str,
    ours: &JSONSchemaProps,
    theirs: Option<&JSONSchemaProps>,
    missing: &mut Vec<String>,
) {
    let Some(theirs) = theirs else { return missing.push(path.to_owned()) };
    if let (Some(wanted), Some(known)) = (&ours.enum_, &theirs.enum_) {
        let unknown = wanted.iter().filter(|value| !known.contains(value));
        missing.extend(unknown.map(|value| format!("{path}={}", value.0)));
    }
    for (name, field) in ours.properties.iter().flatten() {
        let known = theirs.properties.as_ref().and_then(|fields| fields.get(name));
        compare(&format!("{path}.{name}"), field, known, missing);
    }
    if let Some(wanted) = item(ours) {
        compare(path, wanted, item(theirs), missing);
    }
}

fn item(list: &JSONSchemaProps) -> Option<&JSONSchemaProps> {
    match list.items.as_ref()? {
        JSONSchemaPropsOrArray::Schema(item) => Some(item),
        JSONSchemaPropsOrArray::Schemas(_) => None,
    }
}
