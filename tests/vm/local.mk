EXTRA_PROGRAMS += tests/vm/plant
tests_vm_plant_LDADD = $(COMEDI_LIBS) -lm
CLEANFILES += tests/vm/plant
EXTRA_DIST += tests/vm/run.sh tests/vm/image.sh tests/vm/guest.sh tests/vm/tools.sh \
	tests/vm/bench.yaml tests/vm/loop.yaml
