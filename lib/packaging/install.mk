# make install, uninstall, dist and deb.
PREFIX   ?= /usr/local
LIBDIR   ?= $(PREFIX)/lib
LDCONFIG ?= $(if $(DESTDIR)$(filter-out 0,$(shell id -u)),true,ldconfig)

ifneq ($(and $(filter install uninstall,$(MAKECMDGOALS)),$(filter-out /%,$(firstword $(PREFIX)) $(firstword $(LIBDIR)))),)
$(error PREFIX and LIBDIR must start with /; write, for instance, PREFIX=$$HOME/.local)
endif

HEADERS  := $(wildcard lib/include/sheave/*.h estimators/include/sheave/*.h)
COMMANDS := $(shell sed -n 's/^ *X(\([a-z]*\)).*/\1/p' estimators/cli/main.c)
MANUALS  := $(addprefix $(BUILD)/,sheave.1 $(COMMANDS:%=sheave-%.1))
# These keep their places beside each other, so that the manual's links and commands work where they are installed.
DOCUMENTS = $(wildcard *.md) LICENSE $(shell find docs datasets -type f ! -name '.*' ! -name '*.pyc')

PACKAGE_NAMES := sheave sheave-workbench
LIBRARY_FILES  = $(SHARED) $(WORKBENCH_SHARED) $(PACKAGE_NAMES:%=lib%.a)
LIBRARY_LINKS  = $(SONAME) $(WORKBENCH_SONAME) $(PACKAGE_NAMES:%=lib%.so)

ROOT  = $(DESTDIR)$(PREFIX)
SHARE = $(ROOT)/share/sheave
LIB   = $(DESTDIR)$(LIBDIR)

# The man pages are the command's own help.
HELP2MAN = help2man --no-info --source='Sheave $(VERSION)' --include=lib/packaging/manual.h2m

$(BUILD)/sheave.1: $(BUILD)/sheave lib/packaging/manual.h2m
	@$(HELP2MAN) --name='estimate motion from coarse encoder counts' $< -o $@

$(BUILD)/sheave-%.1: $(BUILD)/sheave lib/packaging/manual.h2m
	@$(HELP2MAN) --name="$$($< --help | sed -n 's/^  $*  *//p')" --help-option='$* --help' $< -o $@
	@sed -i 's/^\(.TH SHEAVE\)/\1-\U$*/; s/^sheave \\- /sheave-$* \\- /; /^.SH EXAMPLES/,/^.SH/s/^[^.].*/&\n.br/' $@

.PHONY: install installable uninstall dist deb
installable: all $(MANUALS)

# Outside /usr, sheave.pc also tells programs where the library is when they run.
install: installable
	install -D -t '$(ROOT)/bin' $(BUILD)/sheave
	install -D -m 644 -t '$(LIB)' $(addprefix $(BUILD)/,$(LIBRARY_FILES))
	cp -P $(addprefix $(BUILD)/,$(LIBRARY_LINKS)) '$(LIB)'
	install -D -m 644 -t '$(ROOT)/include/sheave' $(HEADERS)
	install -D -m 644 -t '$(ROOT)/share/man/man1' $(MANUALS)
	@for file in $(DOCUMENTS); do install -D -m 644 $$file '$(SHARE)'/$$file || exit; done
	@for name in $(PACKAGE_NAMES); do \
	    sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|; s|@LIBS@|$(LIBRARY_LIBS)|' \
	        -e 's|@WORKBENCH_LIBS@|$(COMMAND_LIBS)|' $(if $(filter /usr,$(PREFIX)),-e 's| -Wl.-rpath[^ ]*||') \
	        lib/packaging/$$name.pc.in | install -D -m 644 /dev/stdin '$(LIB)'/pkgconfig/$$name.pc || exit; \
	done
	@$(LDCONFIG)

uninstall:
	rm -f '$(ROOT)/bin/sheave' $(foreach file,$(notdir $(MANUALS)),'$(ROOT)/share/man/man1/$(file)')
	rm -f $(foreach file,$(LIBRARY_FILES) $(LIBRARY_LINKS) $(PACKAGE_NAMES:%=pkgconfig/%.pc),'$(LIB)/$(file)')
	@rm -f $(foreach file,$(notdir $(HEADERS)),'$(ROOT)/include/sheave/$(file)') $(DOCUMENTS:%='$(SHARE)/%')
	@for folder in '$(ROOT)/include/sheave' '$(SHARE)'; do \
	    [ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; \
	done
	@$(LDCONFIG)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=sheave-$(VERSION)/ -o $(BUILD)/sheave-$(VERSION).tar.gz HEAD

# dpkg's tools expect to find debian/ in the folder that they run in.
DEB      := $(abspath $(BUILD))/deb
DEB_ROOT := $(DEB)/debian/tmp
deb: installable
	@rm -rf $(DEB)
	@$(MAKE) -s install DESTDIR=$(DEB_ROOT) PREFIX=/usr LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	@install -D -m 644 LICENSE $(DEB_ROOT)/usr/share/doc/sheave/copyright
	@install -m 644 lib/packaging/control $(DEB)/debian
	@install -d $(DEB_ROOT)/DEBIAN
	@echo 'activate-noawait ldconfig' > $(DEB_ROOT)/DEBIAN/triggers
	@cd $(DEB_ROOT)/usr && strip --strip-unneeded bin/sheave $(LIBRARY_FILES:%=lib/*/%) && gzip -9n share/man/*/*
	@cd $(DEB) && dpkg-shlibdeps $(DEB_ROOT)/usr/bin/sheave $(DEB_ROOT)/usr/lib/*/*.so.$(VERSION)
	@printf 'sheave ($(VERSION)) unstable; urgency=medium\n\n  * Sheave $(VERSION).\n\n -- The Sheave developers <>  %s\n' \
	    "$$(date -R)" > $(DEB)/debian/changelog
	@cd $(DEB) && dpkg-gencontrol
	dpkg-deb --root-owner-group --build $(DEB_ROOT) $(BUILD)
