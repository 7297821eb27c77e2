# The headers that generated code is made of, in the order of their includes. They are built into the library as text.
KERNEL_TYPES := linalg/simd.h linalg/shapes.h linalg/covariance.h linalg/rows.h linalg/basis.h graph/operations.h \
                model/shape.h dynamics/step/motion.h
KERNEL_STEP  := linalg/product.h linalg/covariance_kernel.h dynamics/step/sizes.h dynamics/step/rank.h \
                $(addprefix dynamics/formulations/,shared.h uk.h ukp.h penalty.h) \
                $(addprefix dynamics/step/,project.h transition.h runge_kutta.h kernels.h)
KERNEL_TEXTS := $(addprefix $(BUILD)/generated/kernels/,types.inc step.inc)

$(BUILD)/generated/kernels/types.inc: $(addprefix lib/,$(KERNEL_TYPES))
$(BUILD)/generated/kernels/step.inc: $(addprefix lib/,$(KERNEL_STEP))
$(KERNEL_TEXTS):
	@mkdir -p $(@D)
	@{ sed '/^#include "/d' $^ | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; echo 0; } > $@

$(call objects,lib/dynamics/compile.c): $(KERNEL_TEXTS)
