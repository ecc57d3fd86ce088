# Set N64_INST and T3D_INST to where libdragon and tiny3d are. Then run make in this folder.
# For a character of your own:
#
#     sinew convert Hero.glb --clips off --fit Hero.glb -o character.snw
#     sinew convert Hero.glb --for character.snw -o moves.sna

BUILD_DIR = build
N64_MKDFS_ROOT = $(BUILD_DIR)/files

all: example.z64

include $(N64_INST)/include/n64.mk
include $(T3D_INST)/t3d.mk
include ../sinew.mk

# tiny3d's headers need it.
N64_CFLAGS += -std=gnu2x

$(BUILD_DIR)/files/%: %
	mkdir -p $(@D)
	cp $< $@

$(BUILD_DIR)/example.dfs: $(BUILD_DIR)/files/character.snw $(BUILD_DIR)/files/moves.sna
$(BUILD_DIR)/example.elf: $(BUILD_DIR)/main.o $(SINEW_OBJS)

example.z64: N64_ROM_TITLE = "sinew example"
example.z64: $(BUILD_DIR)/example.dfs

clean:
	rm -rf $(BUILD_DIR) example.z64

.PHONY: all clean

-include $(wildcard $(BUILD_DIR)/*.d)
