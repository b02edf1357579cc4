//! The variables that `from_env` and the HTTP client read.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;

use crate::archive;
use crate::child::{command, run};
use crate::scene::Scene;
use crate::server::{Reply, Server};

#[test]
fn proxy_variables_are_obeyed() {
    let bytes = archive::engine();
    let (origin, proxy) = (Server::serving(&bytes), Server::serving(&bytes));
    for (no_proxy, direct) in [("", 0), ("127.0.0.1", 1)] {
        let scene = Scene::new();
        let mut child = command(&scene, &scene.lock(&origin.url("/godot.zip"), &bytes));
        run(child
            .env("http_proxy", proxy.url(""))
            .env("no_proxy", no_proxy))
        .unwrap();
        assert_eq!(proxy.targets(), [origin.url("/godot.zip")]);
        assert_eq!(origin.requests().len(), direct);
    }
}

#[test]
fn https_trusts_a_private_authority_only_when_told_to() {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params
        .distinguished_name
        .push(DnType::CommonName, "test authority");
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let params = CertificateParams::new(["127.0.0.1".into()]).unwrap();
    let chain = vec![params.signed_by(&key, &authority).unwrap().der().clone()];
    #[allow(deprecated, reason = "ring is the only provider that is compiled")]
    let tls = rustls::ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())
        .unwrap();
    let server = Server::start(Some(Arc::new(tls)), |r| Reply::file(r, &archive::engine()));

    let scene = Scene::new();
    let mut child = command(
        &scene,
        &scene.lock(&server.url("/godot.zip"), &archive::engine()),
    );
    let refusal = run(&mut child).unwrap_err();
    assert!(
        refusal.contains("certificate") && refusal.contains("SSL_CERT_FILE"),
        "{refusal}"
    );
    assert!(server.requests().is_empty());
    run(child.env(
        "SSL_CERT_FILE",
        scene.write("authority.pem", authority.pem()),
    ))
    .unwrap();
}

#[test]
fn plain_http_needs_no_certificates() {
    let (scene, bytes) = (Scene::new(), archive::engine());
    let lock = scene.lock(&Server::serving(&bytes).url("/godot.zip"), &bytes);
    run(command(&scene, &lock).env("SSL_CERT_FILE", scene.write("none.pem", ""))).unwrap();
}

#[test]
fn the_mirror_variable_is_read_and_checked() {
    let scene = Scene::new();
    let lock = scene.local_lock(&archive::engine(), None);
    let refusal = run(command(&scene, &lock).env("GDEXTEST_MIRROR", "no url")).unwrap_err();
    assert!(
        refusal.starts_with("GDEXTEST_MIRROR is not a usable URL"),
        "{refusal}"
    );
    run(command(&scene, &lock).env("GDEXTEST_MIRROR", "")).unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn the_cache_is_per_user_unless_it_is_moved() {
    let scene = Scene::new();
    let mut child = command(&scene, &scene.local_lock(&archive::engine(), None));
    run(child
        .env("GDEXTEST_CACHE_DIR", "")
        .env("HOME", scene.path("home")))
    .unwrap();
    run(child.env("XDG_CACHE_HOME", scene.path("xdg"))).unwrap();
    run(child.env("GDEXTEST_CACHE_DIR", "relative")).unwrap();
    for folder in ["home/.cache/gdextest", "xdg/gdextest", "relative"] {
        assert!(scene.path(folder).join("godot-v1").is_dir(), "{folder}");
    }
}
