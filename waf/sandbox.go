package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"regexp"
	"slices"
	"strings"

	coreruleset "github.com/corazawaf/coraza-coreruleset/v4"
)

// The controller has vetted the rules. This is the second fence, with the build tags in run-go.

// None of these names a file or an address. Coraza opens SecDebugLog and SecAuditLog whatever the build tags say.
var allowedDirectives = strings.Fields(strings.ToLower(`
	Include SecRule SecAction SecMarker SecDefaultAction SecRuleEngine SecRxPreFilter
	SecRuleRemoveById SecRuleRemoveByMsg SecRuleRemoveByTag
	SecRuleUpdateActionById SecRuleUpdateTargetById SecRuleUpdateTargetByMsg SecRuleUpdateTargetByTag
	SecRequestBodyAccess SecRequestBodyLimit SecRequestBodyLimitAction SecRequestBodyNoFilesLimit
	SecRequestBodyJsonDepthLimit SecArgumentsLimit
	SecResponseBodyAccess SecResponseBodyLimit SecResponseBodyLimitAction
	SecResponseBodyMimeType SecResponseBodyMimeTypesClear
	SecComponentSignature SecWebAppId`))

// Each of these can double or triple a value, and nothing can interrupt a row of them.
var encoders = regexp.MustCompile(`(?i)\bt\s*:[\s'"]*(?:hex|base64|url)Encode`)

// directives yields each line's name in lower case and its arguments, cut apart as Coraza does it.
func directives(rules string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(rules) {
			name, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
			if name != "" && name[0] != '#' && !yield(strings.ToLower(name), strings.TrimSpace(arguments)) {
				return
			}
		}
	}
}

func vet(rules string) error {
	if len(rules) > maxRulesBytes {
		return fmt.Errorf("the rules are longer than %d bytes", maxRulesBytes)
	}
	for name, arguments := range directives(rules) {
		encodings := len(encoders.FindAllString(arguments, 2))
		switch {
		case !slices.Contains(allowedDirectives, name):
			return fmt.Errorf("the directive %q is not allowed", cut(name, maxLoggedBytes))
		case strings.HasSuffix(arguments, `\`) || strings.HasSuffix(arguments, "`"):
			return errors.New("a directive must be on one line")
		case encodings > 1 || (encodings > 0 && name != "secrule"):
			return errors.New("hexEncode, base64Encode and urlEncode are allowed only in a SecRule, and one to a rule")
		}
	}
	return nil
}

const recommendedName = "@recommended.conf"

//go:embed recommended.conf
var recommended string

// ruleFiles is all that Include and the FromFile operators can read.
type ruleFiles struct{}

func (ruleFiles) Open(name string) (fs.File, error) {
	if name == "@crs-setup.conf" {
		return coreruleset.FS.Open("@crs-setup.conf.example")
	}
	// The embedded files refuse a name with ".." in it.
	if name == "@owasp_crs" || strings.HasPrefix(name, "@owasp_crs/") {
		return coreruleset.FS.Open(name)
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// withRecommended writes the file's lines in place of its Include, so that settings.go sees them in their order.
func withRecommended(rules string) string {
	var whole strings.Builder
	for line := range strings.Lines(rules) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.EqualFold(name, "include") && strings.Trim(file, `" `) == recommendedName {
			line = recommended
		}
		whole.WriteString(line)
	}
	return whole.String()
}
