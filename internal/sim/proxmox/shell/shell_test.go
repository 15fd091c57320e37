package shell_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/virtform/virtform/internal/sim/proxmox/shell"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	host := shell.Host{Commands: map[string]shell.Command{
		"args": func(c shell.Call) error { return c.Println(fmt.Sprintf("%q", c.Args)) },
		"tee": func(c shell.Call) error {
			text, _ := io.ReadAll(c.In)
			_, err := fmt.Fprintf(c.Err, "%v<%s", c.Args, text)
			return err
		},
	}}
	for _, test := range []struct {
		script, output string
		status         int
	}{
		{`x='a  b'; /bin/args $x "$x" '$x' \' "" $none ${none:-d}`, `["a" "b" "a  b" "$x" "'" "" "d"]`, 0},
		{`bash -c 'args '"'"'a;b'"'"`, `["a;b"]`, 0},
		{`run(){ if [ "$up" = "1" ]; then sudo "$@"; else "$@"; fi; }; run id -u; export up=1; run id -u`, "1000\n0", 0},
		{`if false; then echo a; elif [ $(echo b | wc -l) -gt 0 ] || false; then echo b; else echo c; fi`, "b", 0},
		{`run(){ if true; then sudo $1; fi }; x="$(run "args a b" | cut -d "'" -f 1)"; echo "$x"`, `["a" "b"]`, 0},
		{`echo a:b:c | grep b | cut -d : -f 2`, "b", 0},
		{`echo a >> /file; missing >/dev/null 2>&1`, "[-a /file]<a", 127},
		{`false; echo on; set -e; x=$(false); echo never`, "on", 1},
		{`loop(){ loop; }; loop`, "bash: maximum nesting level exceeded", 1},
		{`echo 'open`, "bash: syntax error: unexpected end of file", 2},
		{`echo a & echo b`, `bash: syntax error near "& echo b"`, 2},
	} {
		var output strings.Builder
		status := host.Run(test.script, false, shell.Streams{In: strings.NewReader(""), Out: &output, Err: &output})
		if got := strings.TrimSpace(output.String()); got != test.output || status != test.status {
			t.Errorf("%s\ngot %q and status %d, want %q and %d", test.script, got, status, test.output, test.status)
		}
	}
}
