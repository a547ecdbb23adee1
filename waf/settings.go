package main

import (
	"slices"
	"strconv"
	"strings"
)

// settings are a rule set's directives about bodies. They are read here, since Coraza does not tell their values,
// ignores one of them, and must not be waited for by a set that only detects.
type settings struct {
	request, response bodySettings
	noFilesLimit      int
	// Without a list, ModSecurity inspects every type.
	responseTypes []string
}

type bodySettings struct {
	access bool
	limit  int
	// A body above the limit passes, with only its start inspected.
	partial bool
}

// readSettings leaves it to Coraza to refuse a malformed value.
func readSettings(rules string) settings {
	s := settings{
		// ModSecurity 3 inspects request bodies unless it is told not to.
		request:      bodySettings{access: true, limit: maxBodyBytes},
		response:     bodySettings{limit: 512 * kib, partial: true},
		noFilesLimit: maxBodyBytes,
	}
	for name, arguments := range directives(rules) {
		value := strings.ToLower(strings.Trim(arguments, `"'`))
		switch name {
		case "secrequestbodyaccess":
			s.request.access = value == "on"
		case "secrequestbodylimit":
			s.request.limit = byteLimit(value)
		case "secrequestbodylimitaction":
			s.request.partial = value == "processpartial"
		case "secrequestbodynofileslimit":
			s.noFilesLimit = byteLimit(value)
		case "secresponsebodyaccess":
			s.response.access = value == "on"
		case "secresponsebodylimit":
			s.response.limit = byteLimit(value)
		case "secresponsebodylimitaction":
			s.response.partial = value == "processpartial"
		case "secresponsebodymimetype":
			for mediaType := range strings.FieldsSeq(value) {
				s.responseTypes = append(s.responseTypes, strings.Trim(mediaType, `"'`))
			}
		case "secresponsebodymimetypesclear":
			s.responseTypes = []string{}
		}
	}
	return s
}

func byteLimit(value string) int {
	limit, _ := strconv.Atoi(value)
	// To ModSecurity, 0 is no limit.
	if limit <= 0 {
		return maxBodyBytes
	}
	return min(limit, maxBodyBytes)
}

func (s settings) inspectsResponse(mediaType string) bool {
	return s.response.access && (s.responseTypes == nil || slices.Contains(s.responseTypes, mediaType))
}
