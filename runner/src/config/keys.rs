//! The config's keys, with their aliases, types and defaults.

use std::path::Path;

use gdextest_protocol::settings::{Checks, Host, HostKind, Level, Settings};
use godot_fetch::{Checksum, Pin, Version};
use toml_edit::Value;

use super::error::Result;
use super::suites;
use super::table::{
    self, Table, boolean, choice, count, file, identifier, positive, string, strings,
};
use super::types::{
    CargoConfig, Config, CppConfig, FixtureConfig, HostConfig, TestConfig, WebConfig,
};

impl Config {
    /// A missing file means all defaults.
    pub fn load(path: &Path) -> Result<Self> {
        let text = if path.exists() {
            table::read_text(path)?
        } else {
            String::new()
        };
        Self::parse(&text, path)
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let table = &mut Table::parse(text, path)?;
        let pin = read_pin(table);
        let given = ["checks.errors", "checks.leaks"].map(|key| table.has(key));
        let settings = read_settings(table)?;
        let config = Self {
            minimum_godot: table
                .take(&["minimum_required_godot_version"], minimum)?
                .unwrap_or(Version::OLDEST),
            godot: table.take(&["godot"], file)?,
            pin: None,
            build_dir: table
                .take(&["build_dir"], file)?
                .unwrap_or_else(|| "build/gdextest".into()),
            cargo: CargoConfig {
                manifest: table.take(&["cargo.manifest"], file)?,
                package: table.take(&["cargo.package"], string)?,
                features: table
                    .take(&["cargo.features"], strings)?
                    .unwrap_or_default(),
                profile: table.take(&["cargo.profile"], string)?,
            },
            cpp: read_cpp(table)?,
            suites: suites::read(table, settings.checks, given)?,
            settings,
            test: read_test(table)?,
            host: read_host(table)?,
            fixture: read_fixture(table)?,
            web: read_web(table)?,
        };
        check_keys_without_effect(table)?;
        // A misspelt key explains an incomplete pin better than the pin's own error does.
        table.finish()?;
        Ok(Self {
            pin: pin?,
            ..config
        })
    }
}

/// Reads `4.5` or `4.5.1`, however old.
pub fn parse_minimum(text: &str) -> Option<Version> {
    let numbers: Vec<u32> = text
        .trim()
        .split('.')
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    match numbers[..] {
        [major, minor] => Some(Version::stable(major, minor, 0)),
        [major, minor, patch] => Some(Version::stable(major, minor, patch)),
        _ => None,
    }
}

fn minimum(value: &Value) -> Result<Version, String> {
    value
        .as_str()
        .and_then(parse_minimum)
        .ok_or_else(|| "a version in quotes, as in \"4.5\"".to_owned())
}

fn parsed<T, E: std::fmt::Display>(
    value: &Value,
    wanted: &str,
    parse: fn(&str) -> Result<T, E>,
) -> Result<T, String> {
    parse(value.as_str().ok_or(wanted)?).map_err(|error| format!("{wanted}: {error}"))
}

fn read_pin(table: &mut Table) -> Result<Option<Pin>> {
    let line = ["url", "sha256", "sha512", "executable"]
        .map(|key| table.line_of(&format!("engine.{key}")))
        .into_iter()
        .max();
    let version = table.take(&["engine.version"], |value| {
        parsed(value, "a Godot version in quotes", str::parse)
    });
    let url = table.take(&["engine.url"], string);
    let sha256 = table.take(&["engine.sha256"], |value| {
        parsed(value, "a checksum", Checksum::sha256)
    });
    let sha512 = table.take(&["engine.sha512"], |value| {
        parsed(value, "a checksum", Checksum::sha512)
    });
    let executable = table.take(&["engine.executable"], string)?;
    let version = version?;
    let reason = match (url?, sha256?, sha512?) {
        (None, None, None) if executable.is_none() => return Ok(version.map(Pin::Official)),
        (Some(url), Some(checksum), None) | (Some(url), None, Some(checksum)) => {
            return Ok(Some(Pin::Custom {
                url,
                checksum,
                executable,
                version,
            }));
        }
        (Some(_), ..) => "the engine's `url` needs exactly one of `sha256` and `sha512`",
        (None, ..) => {
            "`sha256`, `sha512` and `executable` describe a custom engine, which needs a `url`"
        }
    };
    Err(table.error(line.unwrap_or(1), reason.to_owned()))
}

fn read_settings(table: &mut Table) -> Result<Settings> {
    let mut level = |name: &str| -> Result<Level> {
        Ok(table
            .take(&[&format!("checks.{name}")], table::level)?
            .unwrap_or_default())
    };
    let checks = Checks {
        errors: level("errors")?,
        panics: level("panics")?,
        leaks: level("leaks")?,
        startup: level("startup")?,
        shutdown: level("shutdown")?,
    };
    let default = Settings::default();
    let test_timeout = table.take(
        &["test.isolate_timeout_sec", "isolate_timeout_sec"],
        positive,
    )?;
    Ok(Settings {
        wait_timeout_ms: table
            .take(&["test.timeout_ms", "timeout_ms"], positive)?
            .unwrap_or(default.wait_timeout_ms),
        test_timeout_ms: test_timeout.map_or(default.test_timeout_ms, |seconds| seconds * 1000),
        scan_timeout_ms: table
            .take(&["fixture.scan_timeout_ms", "scan_timeout_ms"], positive)?
            .unwrap_or(default.scan_timeout_ms),
        flaky_retries: table
            .take(&["test.flaky_retries", "flaky_retries"], count)?
            .unwrap_or(default.flaky_retries),
        real_time: table
            .take(&["test.real_time"], boolean)?
            .unwrap_or(default.real_time),
        seed: table.take(&["test.seed"], count)?.unwrap_or(default.seed),
        checks,
        ..default
    })
}

fn read_test(table: &mut Table) -> Result<TestConfig> {
    let jobs = |value: &Value| match value.as_integer() {
        Some(number) => number.to_string().parse(),
        None => value.as_str().unwrap_or_default().parse(),
    };
    let report =
        |value: &Value| choice(value, &[("cli", false), ("quiet", true), ("pretty", false)]);
    let color = |value: &Value| {
        choice(
            value,
            &[
                ("auto", None),
                ("always", Some(true)),
                ("never", Some(false)),
            ],
        )
    };
    Ok(TestConfig {
        jobs: table.take(&["test.jobs"], jobs)?,
        retries: table.take(&["test.retries"], count)?.unwrap_or(0),
        diagnose: table.take(&["test.diagnose"], boolean)?.unwrap_or(true),
        slow_ms: table.take(&["test.slow_ms"], positive)?.unwrap_or(5000),
        alone: table.take(&["test.alone"], strings)?.unwrap_or_default(),
        pass_env: table.take(&["test.pass_env"], strings)?.unwrap_or_default(),
        quiet: table
            .take(&["test.report", "report"], report)?
            .unwrap_or(false),
        color: table.take(&["test.color", "color"], color)?.flatten(),
        raw_log: table.take(&["test.raw_log", "raw_log"], file)?,
    })
}

fn read_host(table: &mut Table) -> Result<HostConfig> {
    let mode = |value: &Value| choice(value, &Host::MODES);
    let method = |value: &Value| {
        let methods = ["forward_plus", "mobile", "gl_compatibility"];
        choice(value, &methods.map(|method| (method, method)))
    };
    Ok(HostConfig {
        mode: table
            .take(&["host.mode"], mode)?
            .unwrap_or(HostKind::Runtime.headless()),
        rendering_method: table.take(&["host.rendering_method"], method)?,
        entry_symbol: table.take(&["host.entry_symbol", "entry_symbol"], identifier)?,
        startup_timeout_ms: table
            .take(&["host.startup_timeout_ms"], positive)?
            .unwrap_or(60_000),
        shutdown_timeout_ms: table
            .take(&["host.shutdown_timeout_ms"], positive)?
            .unwrap_or(30_000),
    })
}

fn read_fixture(table: &mut Table) -> Result<FixtureConfig> {
    let manifest_name = |value: &Value| {
        let name = string(value).ok().filter(|name| is_manifest_name(name));
        name.ok_or_else(|| {
            "a file name that ends in .gdextension, other than runtime.gdextension".to_owned()
        })
    };
    Ok(FixtureConfig {
        directory: table.take(&["fixture.directory", "fixture_dir"], file)?,
        project: table.take(&["fixture.project"], file)?,
        project_name: table
            .take(&["fixture.project_name", "project_name"], string)?
            .unwrap_or_else(|| "gdextest fixture".to_owned()),
        manifest_name: table
            .take(&["fixture.manifest_name", "manifest_name"], manifest_name)?
            .unwrap_or_else(|| "libgdextest.gdextension".to_owned()),
        assets: table
            .take(&["fixture.assets", "fixture_assets"], strings)?
            .unwrap_or_default(),
        native_extensions: table
            .take(&["fixture.native_extensions", "native_extensions"], strings)?
            .unwrap_or_default(),
        import_timeout_ms: table
            .take(&["fixture.import_timeout_ms"], positive)?
            .unwrap_or(600_000),
        blender: table.take(&["fixture.blender"], file)?,
        consumer_library: table.take(&["consumer_extension.library", "extension_library"], file)?,
        consumer_manifest: table
            .take(&["consumer_extension.manifest", "extension_manifest"], file)?,
    })
}

pub(crate) fn is_manifest_name(name: &str) -> bool {
    let is_plain = !name.starts_with('.')
        && !name.contains(|character: char| "/\\".contains(character) || character.is_control());
    is_plain && name.ends_with(".gdextension") && name != "runtime.gdextension"
}

fn read_cpp(table: &mut Table) -> Result<CppConfig> {
    let command = |value: &Value| {
        let shell = if cfg!(windows) {
            ["cmd", "/C"]
        } else {
            ["sh", "-c"]
        };
        let in_shell =
            string(value).map(|line| shell.into_iter().map(str::to_owned).chain([line]).collect());
        let words = in_shell
            .or_else(|_| strings(value))
            .ok()
            .filter(|words: &Vec<String>| !words.is_empty());
        words.ok_or_else(|| {
            "a line for the shell, or a list of a program and its arguments".to_owned()
        })
    };
    Ok(CppConfig {
        sources: table.take(&["tests.sources", "test_sources"], strings)?,
        exclude: table.take(&["tests.exclude"], strings)?.unwrap_or_default(),
        bootstrap: table.take(&["host.bootstrap", "bootstrap"], file)?,
        args: table.take(&["build.args"], strings)?.unwrap_or_default(),
        optimize: table.take(&["build.optimize"], boolean)?.unwrap_or(false),
        out_dir: table.take(&["output.directory", "out_dir"], file)?,
        out_name: table
            .take(&["output.name", "out_name"], string)?
            .unwrap_or_else(|| "libgdextest".to_owned()),
        command: table.take(&["build.command"], command)?,
        library: table.take(&["build.library"], file)?,
    })
}

fn read_web(table: &mut Table) -> Result<WebConfig> {
    Ok(WebConfig {
        project: table.take(&["web.project"], file)?,
        preset: table.take(&["web.preset"], string)?,
        template: table.take(&["web.template"], file)?,
        release: table.take(&["web.release"], boolean)?.unwrap_or(false),
        tests: table.take(&["web.tests"], file)?.unwrap_or_default(),
        timeout_ms: table
            .take(&["web.timeout_ms"], positive)?
            .unwrap_or(3_600_000),
    })
}

/// Keys of the C++ gdextest for which there is no need here. Its configs must still open.
fn check_keys_without_effect(table: &mut Table) -> Result<()> {
    let texts: [&[&str]; 4] = [
        &["version"],
        &["godot_version"],
        &["ci_provider"],
        &["fixture.library_key", "library_key"],
    ];
    for names in texts {
        table.take(names, |value| {
            value
                .as_str()
                .map(drop)
                .ok_or_else(|| "a string".to_owned())
        })?;
    }
    table
        .take(&["host.plugin_class", "plugin_class"], identifier)
        .map(drop)
}
