// Command tlog-check reads what `git meta checkpoint` and `git meta prove` write,
// with the packages behind Go's checksum database and none of this project's code.
//
//	tlog-check keygen NAME                    prints a signer key, then its verifier key
//	tlog-check checkpoint KEY FILE EXPORT     the root is that of the exported entries
//	tlog-check inclusion KEY FILE             prints the proven entry
//	tlog-check consistency KEY FILE           prints both sizes
//
// It exits 1 if the file does not hold, and 2 if it is called wrongly.
package main

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "keygen":
		signer, verifier, err := note.GenerateKey(rand.Reader, args[1])
		check(err)
		fmt.Printf("%s\n%s\n", signer, verifier)
	case len(args) == 4 && args[0] == "checkpoint":
		checkpoint(args[1], read(args[2]), read(args[3]))
	case len(args) == 3 && args[0] == "inclusion":
		inclusion(args[1], read(args[2]))
	case len(args) == 3 && args[0] == "consistency":
		consistency(args[1], read(args[2]))
	default:
		fmt.Fprintln(os.Stderr, "usage: see scripts/tlog-check/main.go")
		os.Exit(2)
	}
}

func checkpoint(key, signed, export string) {
	origin, tree := open(key, signed)
	entries := strings.Split(strings.TrimSuffix(export, "\n"), "\n")
	if tree != treeOf(entries) {
		check(errors.New("the entries give another tree"))
	}
	fmt.Println(origin, tree.N)
}

func inclusion(key, file string) {
	values, hashes, signed := split(file, "c2sp.org/tlog-proof@v1", "extra", "index")
	entry := decode(values[0])
	index := must(strconv.ParseInt(values[1], 10, 64))
	_, tree := open(key, signed)
	check(tlog.CheckRecord(hashes, tree.N, tree.Hash, index, tlog.RecordHash(entry)))
	fmt.Printf("%s\n", entry)
}

func consistency(key, file string) {
	values, hashes, signed := split(file, "git-meta/consistency-proof@v1", "old")
	oldOrigin, old := open(key, string(decode(values[0])))
	origin, tree := open(key, signed)
	if origin != oldOrigin {
		check(errors.New("the checkpoints are of different logs"))
	}
	check(tlog.CheckTree(hashes, tree.N, tree.Hash, old.N, old.Hash))
	fmt.Println(old.N, tree.N)
}

// open checks a checkpoint's signature, and returns its origin and tree.
func open(key, signed string) (string, tlog.Tree) {
	known := note.VerifierList(must(note.NewVerifier(key)))
	lines := strings.Split(must(note.Open([]byte(signed), known)).Text, "\n")
	if len(lines) < 4 {
		check(errors.New("a checkpoint has three lines"))
	}
	size := must(strconv.ParseInt(lines[1], 10, 64))
	return lines[0], tlog.Tree{N: size, Hash: must(tlog.ParseHash(lines[2]))}
}

// split takes a proof apart: the values of its named lines, its hashes and its checkpoint.
func split(file, format string, names ...string) (values []string, hashes []tlog.Hash, signed string) {
	head, signed, found := strings.Cut(file, "\n\n")
	lines := strings.Split(head, "\n")
	if !found || lines[0] != format || len(lines) <= len(names) {
		check(fmt.Errorf("not a %s file", format))
	}
	for i, name := range names {
		value, found := strings.CutPrefix(lines[1+i], name+" ")
		if !found {
			check(fmt.Errorf("no %s line", name))
		}
		values = append(values, value)
	}
	for _, line := range lines[1+len(names):] {
		hashes = append(hashes, must(tlog.ParseHash(line)))
	}
	return values, hashes, signed
}

func treeOf(entries []string) tlog.Tree {
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return hashes, nil
	})
	for n, entry := range entries {
		stored = append(stored, must(tlog.StoredHashes(int64(n), []byte(entry), reader))...)
	}
	size := int64(len(entries))
	return tlog.Tree{N: size, Hash: must(tlog.TreeHash(size, reader))}
}

func read(path string) string {
	return string(must(os.ReadFile(path)))
}

func decode(text string) []byte {
	return must(base64.StdEncoding.Strict().DecodeString(text))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}
