# Installing, packing, and the demonstration.
BINDIR = $(DESTDIR)$(PREFIX)/bin
DATADIR = $(DESTDIR)$(PREFIX)/share
SHARED_FILES := spu-timing.mk SpuTiming.cmake optimize-cc.sh
DIST := spu-timing-$(VERSION)
DIST_FILES := Makefile README.md .clang-format .clang-tidy ruff.toml .ci bench cli docs include mk samples share \
	tests $(wildcard $(LAYERS))

.PHONY: install uninstall dist test-dist demo
install: all
	install -d "$(BINDIR)" "$(DATADIR)/man/man1" "$(DATADIR)/spu-timing" "$(DATADIR)/bash-completion/completions"
	install -m 755 $(PROGRAM) "$(BINDIR)/spu-timing"
	ln -sf spu-timing "$(BINDIR)/spu_timing"
	install -m 644 share/spu-timing.1 "$(DATADIR)/man/man1"
	install -m 644 $(addprefix share/,$(SHARED_FILES)) "$(DATADIR)/spu-timing"
	install -m 644 share/spu-timing.bash "$(DATADIR)/bash-completion/completions/spu-timing"

uninstall:
	rm -f "$(BINDIR)/spu-timing" "$(BINDIR)/spu_timing" "$(DATADIR)/man/man1/spu-timing.1" \
		"$(DATADIR)/bash-completion/completions/spu-timing" $(foreach f,$(SHARED_FILES),"$(DATADIR)/spu-timing/$(f)")
	[ ! -d "$(DATADIR)/spu-timing" ] || rmdir "$(DATADIR)/spu-timing"

dist:
	rm -rf $(BUILD)/$(DIST)
	mkdir -p $(BUILD)/$(DIST)
	tar -c -f - --exclude=__pycache__ --exclude=node_modules --exclude='*.timing' $(DIST_FILES) | \
		tar -x -f - -C $(BUILD)/$(DIST)
	tar -c -z -f $(BUILD)/$(DIST).tar.gz -C $(BUILD) $(DIST)
	rm -rf $(BUILD)/$(DIST)

test-dist: dist
	@tests/dist.sh $(BUILD)/$(DIST).tar.gz

demo: all
	$(PROGRAM) --compact --function=saxpy -o - samples/compiled/saxpy.s
	$(PROGRAM) --run samples/programs/cull.s
