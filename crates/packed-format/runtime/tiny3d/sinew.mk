# Include this after n64.mk and t3d.mk, and add $(SINEW_OBJS) to what your .elf is made from.
# It may lie in any folder, and leaves the default goal alone. MIT or Apache-2.0, at your option.

SINEW_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
SINEW_BUILD_DIR := $(BUILD_DIR)/sinew
SINEW_HEADERS := $(wildcard $(SINEW_DIR)/sinew*.h $(SINEW_DIR)/sinew*.inc)
SINEW_OBJS := $(addprefix $(SINEW_BUILD_DIR)/,sinew.o sinew_player.o sinew_rsp.o sinew_t3d.o rsp_sinew.o)

N64_C_AND_CXX_FLAGS += -I$(SINEW_DIR)

$(SINEW_BUILD_DIR)/%.o: $(SINEW_DIR)/%.c $(SINEW_HEADERS)
	@mkdir -p $(@D)
	@echo "    [CC] $<"
	$(CC) -c $(CFLAGS) -std=gnu2x -o $@ $<

# libdragon's own rule builds an overlay, but looks for it only under SOURCE_DIR.
$(SINEW_BUILD_DIR)/%.o: $(SINEW_DIR)/%.S $(SINEW_HEADERS)
	$(MAKE) --no-print-directory -B -f $(N64_INST)/include/n64.mk -o $< $@ \
		SOURCE_DIR=$(SINEW_DIR) BUILD_DIR=$(@D) RSPASFLAGS="$(N64_RSPASFLAGS)"
