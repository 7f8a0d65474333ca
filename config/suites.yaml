version: 1
suites:
  cargo:
    runner: cargo
    run: [cargo, test, --locked]
    timeout_sec: 3600
