name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: 1.26.x
          check-latest: true
      - name: Build, and sign if the repository has a key
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
          SIGNING_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
        run: |
          if [ -n "$GPG_PRIVATE_KEY" ]; then
            export SIGNING_KEY="$RUNNER_TEMP/signing-key.asc"
            (umask 077 && printenv GPG_PRIVATE_KEY > "$SIGNING_KEY")
          fi
          unset GPG_PRIVATE_KEY
          make release VERSION="${GITHUB_REF_NAME#v}"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" dist/*_* --verify-tag --generate-notes \
            --prerelease=${{ contains(github.ref_name, '-') }}
