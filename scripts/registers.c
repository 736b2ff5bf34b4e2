// Prints what a Vulkan driver says of each compute shader that it compiles. scripts/registers builds and runs it.
// NAME.spv has the shader, and NAME.bindings a letter for each binding: u for a uniform, s for storage.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define CHECK(call) check((call) == VK_SUCCESS, #call)
#define MAX_BINDINGS 16
#define MAX_STATISTICS 64

static void check(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static size_t read_file(const char *name, const char *extension, void *bytes, size_t capacity) {
    char path[4096];
    snprintf(path, sizeof path, "%s.%s", name, extension);
    FILE *file = fopen(path, "rb");
    check(file != NULL, path);
    size_t size = fread(bytes, 1, capacity, file);
    check(feof(file), path);
    fclose(file);
    return size;
}

static VkDevice open_device(void) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance;
    CHECK(vkCreateInstance(&instance_info, NULL, &instance));
    uint32_t count = 1;
    VkPhysicalDevice card;
    check(vkEnumeratePhysicalDevices(instance, &count, &card) >= 0 && count == 1, "finding a device");

    float priority = 1;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, .pipelineExecutableInfo = VK_TRUE};
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    // wgpu asks for these too.
    VkPhysicalDeviceVulkan13Features zeroing = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &statistics,
                                                .shaderZeroInitializeWorkgroupMemory = VK_TRUE};
    VkPhysicalDeviceFeatures features = {.robustBufferAccess = VK_TRUE};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &zeroing, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue, .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &extension, .pEnabledFeatures = &features};
    VkDevice device;
    CHECK(vkCreateDevice(card, &info, NULL, &device));
    return device;
}

static VkPipelineLayout layout_of(VkDevice device, const char *name) {
    char letters[MAX_BINDINGS];
    VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
    uint32_t count = read_file(name, "bindings", letters, sizeof letters);
    for (uint32_t i = 0; i < count; i++) {
        VkDescriptorType type = letters[i] == 'u' ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        bindings[i] = (VkDescriptorSetLayoutBinding){i, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = count, .pBindings = bindings};
    VkDescriptorSetLayout set;
    CHECK(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set));
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set};
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, &info, NULL, &layout));
    return layout;
}

static VkPipeline compile(VkDevice device, const char *name) {
    static uint32_t words[1 << 20];
    VkShaderModuleCreateInfo module_info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = read_file(name, "spv", words, sizeof words), .pCode = words};
    VkShaderModule module;
    CHECK(vkCreateShaderModule(device, &module_info, NULL, &module));
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module, .pName = "main"},
        .layout = layout_of(device, name),
    };
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

int main(int count, char **arguments) {
    VkDevice device = open_device();
    PFN_vkGetPipelineExecutableStatisticsKHR get_statistics =
        (PFN_vkGetPipelineExecutableStatisticsKHR)vkGetDeviceProcAddr(device, "vkGetPipelineExecutableStatisticsKHR");
    for (char **name = arguments + 1; name < arguments + count; name++) {
        VkPipelineExecutableInfoKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = compile(device, *name)};
        VkPipelineExecutableStatisticKHR statistics[MAX_STATISTICS];
        uint32_t found = MAX_STATISTICS;
        for (uint32_t i = 0; i < found; i++) {
            statistics[i] = (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
        }
        CHECK(get_statistics(device, &executable, &found, statistics));
        for (uint32_t i = 0; i < found; i++) {
            printf("%s,%s,%llu\n", *name, statistics[i].name, (unsigned long long)statistics[i].value.u64);
        }
    }
    return 0;
}
