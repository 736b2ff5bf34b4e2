// Compiles one HLSL compute shader as wgpu's Direct3D 12 backend does with FXC. scripts/fxc builds and runs it.
#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>

int wmain(int count, wchar_t **arguments) {
    if (count != 2) {
        fputs("usage: fxc.exe SHADER.hlsl\n", stderr);
        return 2;
    }
    ID3DBlob *source = NULL, *code = NULL, *messages = NULL;
    ULONGLONG start = GetTickCount64();
    HRESULT result = D3DReadFileToBlob(arguments[1], &source);
    if (SUCCEEDED(result)) {
        result = D3DCompile(ID3D10Blob_GetBufferPointer(source), ID3D10Blob_GetBufferSize(source), "hlsl", NULL,
                            NULL, "main", "cs_5_1", D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &messages);
    }
    if (FAILED(result)) {
        printf("%ls: FAILED (0x%08lx)\n%s\n", arguments[1], result,
               messages ? (const char *)ID3D10Blob_GetBufferPointer(messages) : "");
        return 1;
    }
    printf("%ls: ok in %.1f s\n", arguments[1], (GetTickCount64() - start) / 1000.0);
    return 0;
}
