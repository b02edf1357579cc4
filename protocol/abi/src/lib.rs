//! C ABI between the gdextest runtime and its SDKs.
