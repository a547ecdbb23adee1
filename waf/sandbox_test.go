package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func compileError(rules string) error {
	line, _ := json.Marshal(ruleSource{Rules: rules})
	return checkLine(line)
}

func TestRulesReachNothingOutside(t *testing.T) {
	folder := t.TempDir()
	// Each of these would be valid as what it is used for.
	for name, text := range map[string]string{"rules": "SecRuleEngine On", "list": "127.0.0.1", "schema.json": "{}", "program": "#!/bin/sh"} {
		expect(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o755), nil)
	}
	t.Chdir(folder)
	for _, rules := range []string{
		"Include DIR/rules", "Include rules", "Include @owasp_crs/../../../../../../../..DIR/rules",
		"Include @coraza.conf-recommended",
		"SecDebugLog DIR/new", "  secdebuglog DIR/new", "SecDebug\\\nLog DIR/new", "SecAuditLog DIR/new",
		"SecAuditLogType HTTPS", "SecAuditLogStorageDir DIR", "SecUploadDir DIR", "SecRuleScript DIR/program",
		"SecRemoteRules key https://localhost/", "SecIgnoreRuleCompilationErrors On",
		`SecAction "id:1,exec:DIR/program"`,
		`SecRule ARGS "@inspectFile DIR/program" "id:1"`,
		`SecRule ARGS "@pmFromFile DIR/list" "id:1"`, `SecRule ARGS "@pmf list" "id:1"`,
		`SecRule ARGS "@ipMatchFromFile DIR/list" "id:1"`,
		`SecRule ARGS "@validateSchema DIR/schema.json" "id:1"`,
		`SecRule ARGS "@rbl localhost" "id:1"`, `SecRule ARGS "@geoLookup" "id:1"`,
	} {
		if compileError(strings.ReplaceAll(rules, "DIR", folder)) == nil {
			t.Errorf("%q compiles", rules)
		}
	}
	entries, _ := os.ReadDir(folder)
	expect(t, len(entries), 4)
	expect(t, compileError(`SecRule ARGS "@pmFromFile @owasp_crs/unix-shell.data" "id:1"`), nil)
}

func TestRulesHaveNoEnvironmentAndLeaveNoFiles(t *testing.T) {
	r, folder := start(t), t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("WAF_TEST", "hidden")
	c := r.call(blocking(noSecret + `
		SecRule ENV "@contains hidden" "id:3,phase:1,deny"
		SecRule REQUEST_METHOD "!@streq POST%{ENV.WAF_TEST}" "id:4,phase:1,deny"
		SecAction "id:5,phase:1,pass,setenv:WAF_TEST=changed,ctl:auditEngine=On,ctl:debugLogLevel=9"`))
	expect(t, c.post(upload("a", slowBody)), "pass")
	expect(t, os.Getenv("WAF_TEST"), "hidden")
	// The transaction is still open, waiting for the response.
	entries, _ := os.ReadDir(folder)
	expect(t, len(entries), 0)
}

func TestRulesThatWouldTakeAllMemory(t *testing.T) {
	for _, rules := range []string{
		`SecRule ARGS "(?:` + strings.Repeat("ab", 500) + `){1000}" "id:1"`,
		`SecRule ARGS "@rx %{TX.pattern}" "id:1"`,
		`SecRule ARGS "@pm ` + strings.Repeat("ab ", 20_000) + `" "id:1"`,
		`SecRule ` + strings.Repeat("ARGS|", 2000) + strings.Repeat("!ARGS:a|", 2000) + `XML:/* "a" "id:1"`,
		withCRS + `SecRuleUpdateTargetByTag "OWASP_CRS" "` + strings.Repeat("ARGS|", 2000) + `ARGS"`,
		withCRS + strings.Repeat(`SecRuleUpdateActionById 1-999999 "setvar:tx.a=b"`+"\n", 200),
		`SecRule ARGS "a" "id:1,t:hexEncode,t:'HEXENCODE'"`,
		`SecRule ARGS "a" "id:1"` + "\n" + `SecRuleUpdateActionById 1 "t:base64Encode"`,
	} {
		if compileError(rules) == nil {
			t.Errorf("%.60q compiles", rules)
		}
	}
	expect(t, compileError(`SecRule ARGS "a{1000}" "id:1,t:sha1,t:hexEncode"`), nil)
	expect(t, compileError(withCRS+strings.Repeat(`SecRuleUpdateTargetByTag "attack-xss" "!ARGS:a"`+"\n", 500)), nil)
}

func TestCheckAnswersEveryLine(t *testing.T) {
	var out strings.Builder
	in := `{"rules":"Include @recommended.conf"}` + "\nnot JSON\n" + `{"rules":"SecAction \"id:1,frobnicate\""}` + "\n" + `{"rules":""}`
	expect(t, check(strings.NewReader(in), &out), nil)
	lines := strings.Split(out.String(), "\n")
	expect(t, len(lines), 5)
	expect(t, lines[0]+lines[3], "{}{}")
	expect(t, strings.HasPrefix(lines[1], `{"error":`), true)
	expect(t, strings.Contains(lines[2], "frobnicate"), true)
}
