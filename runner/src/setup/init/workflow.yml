# Builds the tests once, runs them in shards, and merges the results into one verdict.
name: gdextest

on:
  push:
  pull_request:

permissions:
  contents: read

env:
  # Set the repository variable GDEXTEST_GIT_URL to the git repository that gdextest is installed from.
  GDEXTEST_GIT_URL: ${{ vars.GDEXTEST_GIT_URL }}
  GDEXTEST_VERSION: "@VERSION@"
  GDEXTEST_CACHE_DIR: ${{ github.workspace }}/.gdextest-ci/engines
  TOOL: ${{ github.workspace }}/.gdextest-ci/tool
  PROJECT: @ROOT@
  BUILD_DIR: @BUILD_DIR@

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: recursive
      - if: hashFiles(format('{0}/SConstruct', env.PROJECT)) != ''
        run: pipx install scons
      # The tag keeps this folder out of the fixture.
      - run: |
          mkdir .gdextest-ci
          echo 'Signature: 8a477f597d28d172789f06886806bc55' > .gdextest-ci/CACHEDIR.TAG
      - id: tool
        uses: actions/cache@v4
        with:
          path: .gdextest-ci/tool
          key: gdextest-${{ runner.os }}-${{ env.GDEXTEST_VERSION }}
      - if: steps.tool.outputs.cache-hit != 'true'
        run: >-
          cargo install --locked --root "$TOOL" --version "$GDEXTEST_VERSION"
          --git "${GDEXTEST_GIT_URL:?set this repository variable}" gdextest-cli
      - uses: actions/cache@v4
        with:
          path: .gdextest-ci/engines
          key: godot-${{ runner.os }}-${{ hashFiles(format('{0}/gdextest.lock', env.PROJECT)) }}
      - run: '"$TOOL/bin/gdextest" --project-root "$PROJECT" test --locked --no-run'
      # An archive keeps the executable bits, which an artifact does not.
      - run: tar czf "$RUNNER_TEMP/build.tar.gz" .gdextest-ci/tool .gdextest-ci/CACHEDIR.TAG "$BUILD_DIR"
      - uses: actions/upload-artifact@v4
        with:
          name: gdextest-build
          path: ${{ runner.temp }}/build.tar.gz

  test:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: recursive
      - uses: actions/download-artifact@v5
        with:
          name: gdextest-build
          path: ${{ runner.temp }}
      - run: tar xzf "$RUNNER_TEMP/build.tar.gz"
      - uses: actions/cache@v4
        with:
          path: .gdextest-ci/engines
          key: godot-${{ runner.os }}-${{ hashFiles(format('{0}/gdextest.lock', env.PROJECT)) }}
      - name: Install a display and drivers, if any test renders
        run: |
          if grep -qi render "$PROJECT/.gdextest.toml" ||
            "$TOOL/bin/gdextest" --project-root "$PROJECT" list --locked --no-build --tag render >/dev/null 2>&1; then
            sudo apt-get update
            sudo apt-get install -y xvfb libgl1 libgl1-mesa-dri mesa-vulkan-drivers \
              libxcursor1 libxi6 libxinerama1 libxrandr2 libxkbcommon0
          fi
      - run: >-
          "$TOOL/bin/gdextest" --project-root "$PROJECT" test --locked --no-build
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --json "$RUNNER_TEMP/shard-${{ matrix.shard }}.json"
          --html "$RUNNER_TEMP/shard-${{ matrix.shard }}.html"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gdextest-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-${{ matrix.shard }}.*

  # Make this the required check: it also fails when a shard is missing or cut off.
  report:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: gdextest-*
          merge-multiple: true
      - run: tar xzf build.tar.gz .gdextest-ci/tool
      - run: '"$TOOL/bin/gdextest" report shard-*.json --console --json results.json --junit results.xml'
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: results.*
